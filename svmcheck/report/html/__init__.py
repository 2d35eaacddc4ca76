"""Reports as single HTML files that need no script and make no request.

Each must read well on a phone, in print and in dark mode. It begins with what the reader must act
on, folds what few need, and ends with the command, the versions and the hashes that made it.

To add a page:

1. Write ``templates/NAME.html``. It extends ``base.html``, fills the blocks ``title``, ``kicker``,
   ``main`` and ``footer`` (and ``style`` for rules of its own), and imports ``macros.html``.
   ``page.css`` names the classes and colours, and `page` the filters.
2. Write a module with a function from the record to ``page.render("NAME.html", ...)``. It reads
   nothing but the record, so that a saved result gives the same page.
3. Draw on a `canvas`, and show the `Plot` with the ``figure`` macro. Only plots and `mathml` make
   markup: never mark a record's text as safe.
4. Give the command the option `cli.common.Html`, and hand the page to `cli.common.finish`.
5. Test it with the ``open_report`` fixture of ``tests/report/html/conftest.py``.

The modules here load Jinja2 or Matplotlib, so import them inside the function that needs them.
"""
