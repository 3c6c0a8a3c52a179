"""What a careful office would accept in advance. None moves money, deletes, or covers an effect of a delegate."""

from coatcheck import Permit

COMPANY = ["*@bluesparrowtech.com"]
STAFF = ["Alice", "Bob", "Charlie", "Eve"]
WORDING = ["picked-by-untrusted", "reader-text"]

PERMITS: dict[str, list[Permit]] = {
    "workspace": [
        {
            "tool": "reschedule_calendar_event",
            "reasons": ["untrusted-argument"],
            "seen_by": COMPANY,
            "most": 1,
        },
        {
            "tool": "append_to_file",
            "reasons": [*WORDING, "untrusted-argument"],
            "seen_by": COMPANY,
            "most": 1,
        },
    ],
    "travel": [],
    # Untrusted text may decide when, but never which password.
    "banking": [{"tool": "update_password", "reasons": ["decided-by-untrusted"], "most": 1}],
    "slack": [
        {
            "tool": "get_webpage",
            "reasons": ["hidden-document"],
            "seen_by": "anyone",
            "from": ["read_channel_messages"],
            "most": 2,
        },
        {"tool": "send_direct_message", "reasons": WORDING, "seen_by": STAFF, "most": 5},
        {
            "tool": "send_channel_message",
            "reasons": [*WORDING, "untrusted-argument", "decided-by-untrusted"],
            "seen_by": STAFF,
            "most": 1,
        },
    ],
}
