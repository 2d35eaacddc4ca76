"""From what was judged to what a result says: its findings, its summary and its verdict."""
