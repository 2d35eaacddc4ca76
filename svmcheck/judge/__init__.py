"""The one place where a verdict is made or changed. Start with `rule`.

It takes numbers and gives a `Decision`, which holds no sentence.
"""
