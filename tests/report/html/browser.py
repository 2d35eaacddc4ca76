"""What every report must do in a browser, and how to read it there."""

import pytest

FAULTS = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const ids = all("[id]").map(element => element.id), known = new Set(ids);
    const root = document.documentElement;
    return {
        "sideways overflow": root.scrollWidth > root.clientWidth ? [root.scrollWidth] : [],
        "repeated ids": ids.length > known.size ? ids.filter((id, i) => ids.indexOf(id) < i) : [],
        "dead links": all("[href^='#']").map(element => element.getAttribute("href").slice(1))
            .filter(id => !known.has(decodeURIComponent(id))),
        "scripts and embeds": all("script, iframe, object, embed, img").map(e => e.tagName),
        "plots without words": all(".plot").filter(e => !e.ariaLabel).map(e => e.textContent),
    };
}"""


def assert_sound(tab, path):
    """Open a file: no console error, no request, no sideways overflow, no broken reference."""
    __tracebackhide__ = True
    url, errors, requests = path.resolve().as_uri(), [], []
    listeners = {
        "console": lambda message: message.type == "error" and errors.append(message.text),
        "pageerror": lambda error: errors.append(str(error)),
        "request": lambda request: request.url != url and requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    try:
        tab.goto(url)
        faults = tab.evaluate(FAULTS) | {"console errors": errors, "requests": requests}
    finally:
        for event, listener in listeners.items():
            tab.remove_listener(event, listener)
    found = {name: cases for name, cases in faults.items() if cases}
    assert not found, f"{path.name}: {found}"


def cells(tab, rows):
    texts = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return tab.locator(rows).evaluate_all(texts)


def read(text):
    """A number as the page writes it."""
    return float(text.replace("−", "-").replace(",", "").replace("∞", "inf")) if text else None


def near(saved, digits=3):
    if saved is None:
        return None
    return pytest.approx(float(saved), rel=0.51 * 10.0 ** (1 - digits), abs=0, nan_ok=True)
