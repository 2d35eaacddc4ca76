"""The report of the solver suite. `page.render_suite` makes it."""
