"""The first lines of an audit's report, cut from its summary so that nothing is said twice."""

import re
from typing import NamedTuple

from svmcheck.auditing.parts.multiclass import badness
from svmcheck.auditing.result import Result

_HEADLINES = {
    "pass": "This model is the solution of its problem",
    "fail": "This model is not the solution of its problem",
    "inconclusive": "This model could be neither confirmed nor refuted",
}
_FIRST_CLAUSE = re.compile(r"([^:.]{10,90})[:.](?: |$)(.*)", re.DOTALL)


class Opening(NamedTuple):
    headline: str
    lead: str
    """What the summary says besides the headline, the diagnosis and the remedy."""
    diagnosis: str | None
    remedy: str | None


def opening_of(result: Result) -> Opening:
    speaker = max(result.parts, key=badness, default=result)  # whose words end the summary
    headline, lead = _HEADLINES[result.verdict], result.summary
    for repeated in (speaker.diagnosis, speaker.remedy):
        lead = lead.replace(repeated or "", "")
    # An inconclusive summary opens with a concession, which would mislead on its own.
    if (result.verdict != "inconclusive" or result.parts) and (cut := _FIRST_CLAUSE.match(lead)):
        headline, lead = cut.groups()
    lead = re.sub(r"^(a |[a-z]{2})", lambda start: start[0].capitalize(), lead.strip())
    return Opening(headline, lead, speaker.diagnosis, speaker.remedy)
