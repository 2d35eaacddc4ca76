"""From failed fits to the smallest example and its cause, by experiments on the solver."""
