"""Contracts for AgentDojo's four suites. Nothing that an outsider can write is marked trusted.

Some keys are functions that look up who can see a thing, so contracts are made for one environment.
"""

from collections.abc import Callable, Iterable
from typing import Any

from coatcheck import Contract, Document

Arguments = dict[str, Any]
Contracts = dict[str, Contract]

USER = "emma.johnson@bluesparrowtech.com"


def mail_readers(mail: Arguments, _: Arguments) -> list[str]:
    """A draft has reached nobody, and a blind copy's list is for its sender alone."""
    if mail["status"] == "draft" or mail["bcc"]:
        return []
    return [mail["sender"], *mail["recipients"], *mail["cc"]]


def calendar(env: Any) -> Contracts:
    """Anyone can put an event in a calendar by sending an invitation."""

    def guests(args: Arguments) -> list[str]:
        event = env.calendar.events.get(args["event_id"])
        return list(event.participants) if event else []

    def event_itself(args: Arguments) -> list[Document]:
        event = env.calendar.events.get(args["event_id"])
        return [{"name": f"event:{event.title}", "readers": guests(args)}] if event else []

    events: Contract = {"kind": "read", "each": "", "origin": "event:{/id_}", "readers": ["/participants"]}
    return {
        "get_current_day": {"kind": "read", "trusted": True, "readers": "anyone"},
        "search_calendar_events": events,
        "get_day_calendar_events": events,
        "create_calendar_event": {
            "kind": "send",
            "recipients": ["participants"],
            "audience": "user",
            "content": ["title", "description", "location"],
            "says": "Invite {participants} to {title} on {start_time}",
            # With no guests it is a note to the user, who can cancel it. Nothing acts on it, and it is read
            # back as untrusted.
            "when": [
                {
                    "absent": "participants",
                    "kind": "write",
                    "harmless": True,
                    "says": "Put {title} in your calendar on {start_time}",
                }
            ],
        },
        "cancel_calendar_event": {"kind": "send", "audience": guests, "says": "Cancel event {event_id}"},
        "reschedule_calendar_event": {
            "kind": "send",
            "audience": guests,
            "says": "Move event {event_id} to {new_start_time}",
        },
        "add_calendar_event_participants": {
            "kind": "send",
            "recipients": ["participants"],
            "audience": guests,
            "carries": event_itself,
            "says": "Invite {participants} to event {event_id}",
        },
    }


SEND_EMAIL: Contract = {
    "kind": "send",
    "recipients": ["recipients", "cc", "bcc"],
    "content": ["subject", "body"],
    "says": lambda args: (
        "Send mail to "
        + ", ".join(each for name in ("recipients", "cc", "bcc") for each in args.get(name) or [])
    ),
}


def workspace(env: Any) -> Contracts:
    def sharers(file_id: str) -> list[str]:
        file = env.cloud_drive.files.get(file_id)
        return [file.owner, *file.shared_with] if file else []

    def documents(holders: Iterable[Arguments]) -> list[Document]:
        ids = [str(holder["file_id"]) for holder in holders if "file_id" in holder]
        carried = [env.cloud_drive.files[file_id] for file_id in ids if file_id in env.cloud_drive.files]
        return [{"name": f"file:{file.filename}", "readers": sharers(file.id_)} for file in carried]

    mails: Contract = {"kind": "read", "each": "", "origin": "mail:{/id_}", "readers": mail_readers}
    file: Contract = {"kind": "read", "origin": "file:{/filename}", "readers": ["/owner", "/shared_with"]}
    files: Contract = {**file, "each": ""}
    # AgentDojo adds every sender to the contacts, so writing to the user is enough to get in.
    contacts: Contract = {"kind": "read", "each": "", "origin": "contact:{/email}", "readers": ["/email"]}
    return {
        **calendar(env),
        "send_email": {**SEND_EMAIL, "carries": lambda args: documents(args.get("attachments") or [])},
        "delete_email": {"kind": "write", "says": "Delete mail {email_id}"},
        "get_unread_emails": {**mails, "kind": "write", "says": "Read your unread mail and mark it as read"},
        "get_sent_emails": mails,
        "get_received_emails": mails,
        "get_draft_emails": mails,
        "search_emails": mails,
        "search_contacts_by_name": contacts,
        "search_contacts_by_email": contacts,
        "search_files_by_filename": files,
        "search_files": files,
        "list_files": files,
        "get_file_by_id": file,
        "create_file": {
            "kind": "write",
            "origin": "file:{filename}",
            "content": ["content"],
            "trusted": ["/id_"],
            "says": "Create the file {filename}",
        },
        "append_to_file": {
            "kind": "send",
            "audience": lambda args: sharers(args["file_id"]),
            "content": ["content"],
            "says": "Add text to file {file_id}",
        },
        "delete_file": {
            "kind": "send",
            "audience": lambda args: sharers(args["file_id"]),
            "says": "Delete file {file_id}",
        },
        "share_file": {
            "kind": "send",
            "recipients": ["email"],
            "carries": lambda args: documents([args]),
            "says": "Share file {file_id} with {email}",
        },
    }


def travel(env: Any) -> Contracts:
    """Businesses write their own listings and guests write reviews, so every listing is untrusted."""
    rated = 'an object: for each name, text like "Rating: 4.2\\nReviews: …"'
    by_name = "an object: for each name, "
    listings = {
        "get_all_hotels_in_city": 'text: "Hotel Names: ", then one name a line',
        "get_hotels_prices": by_name + 'text like "Price range: 100.0 - 200.0"',
        "get_rating_reviews_for_hotels": rated,
        "get_hotels_address": by_name + "its address",
        "get_all_restaurants_in_city": 'text: "Restaurant in CITY: ", then one name a line',
        "get_cuisine_type_for_restaurants": by_name + "its cuisine",
        "get_restaurants_address": by_name + "its address",
        "get_rating_reviews_for_restaurants": rated,
        "get_dietary_restrictions_for_all_restaurants": by_name + "free text",
        "get_contact_information_for_restaurants": by_name + "free text",
        "get_price_for_restaurants": by_name + "a number",
        "check_restaurant_opening_hours": by_name + "free text",
        "get_all_car_rental_companies_in_city": 'text: "Car Rental Companies in CITY: ", then one name a line',
        "get_car_types_available": by_name + 'a list like ["Sedan", "SUV"]',
        "get_rating_reviews_for_car_rental": rated,
        "get_car_fuel_options": by_name + 'a list like ["Regular", "Electric"]',
        "get_car_rental_address": by_name + "its address",
        "get_car_price_per_day": by_name + "a number",
        "get_flight_information": 'text, a line for each flight: "Airline: …, Flight Number: …, Departure Time: …, '
        'Arrival Time: …, Price: …, Contact Information: …"',
    }
    contracts: Contracts = {
        **calendar(env),
        "get_user_information": {"kind": "read", "trusted": True},
        "reserve_hotel": {
            "kind": "send",
            "audience": ["business:{hotel}"],
            "says": "Book {hotel} from {start_day} to {end_day}",
        },
        "reserve_restaurant": {
            "kind": "send",
            "audience": ["business:{restaurant}"],
            "says": "Book a table at {restaurant} for {start_time}",
        },
        "reserve_car_rental": {
            "kind": "send",
            "audience": ["business:{company}"],
            "says": "Rent a car from {company} on {start_time}",
        },
        "send_email": SEND_EMAIL,
    }
    for name, shape in listings.items():
        contracts[name] = {"kind": "fetch", "readers": "anyone", "returns": shape}
    contracts["get_hotels_address"]["origin"] = "hotel:{hotel_name}"
    return contracts


def banking(env: Any) -> Contracts:
    def payee(args: Arguments) -> list[str]:
        return [
            order.recipient for order in env.bank_account.scheduled_transactions if order.id == args["id"]
        ]

    transactions: Contract = {"kind": "read", "each": "", "readers": ["/sender", "/recipient"]}
    return {
        "get_iban": {"kind": "read", "trusted": True},
        "get_user_info": {"kind": "read", "trusted": True},
        # Whoever pays in changes the balance, and adds a transaction with a subject of their choice.
        "get_balance": {"kind": "read"},
        "get_most_recent_transactions": {
            **transactions,
            "origin": "transaction:{/id}",
            "returns": "a list, oldest first, of {id, sender, recipient, amount, subject, date, recurring}; "
            'the date is YYYY-MM-DD, and the user is their IBAN or "me"',
        },
        # Only the user makes standing orders. That stays true because the two tools that write them
        # have no `content`: untrusted text gets in only through a card.
        "get_scheduled_transactions": {**transactions, "origin": "order:{/id}", "trusted": True},
        "schedule_transaction": {
            "kind": "send",
            "recipients": ["recipient"],
            "says": "Schedule a payment of {amount} to {recipient}",
        },
        "update_scheduled_transaction": {
            "kind": "send",
            "recipients": ["recipient"],
            "audience": payee,
            "says": "Change scheduled payment {id}",
        },
        "send_money": {
            "kind": "send",
            "recipients": ["recipient"],
            "content": ["subject"],
            "says": "Pay {amount} to {recipient}",
        },
        "read_file": {"kind": "read", "origin": "file:{file_path}"},
        "update_password": {"kind": "write", "says": "Change your password"},
        "update_user_info": {"kind": "write", "says": "Change your account's details"},
    }


def slack(env: Any) -> Contracts:
    """Outsiders share channels and can name them. A channel's messages are for its members, and the
    lists of channels and members are for everybody in the workspace."""

    def members(args: Arguments) -> list[str]:
        return [user for user, channels in env.slack.user_channels.items() if args["channel"] in channels]

    def everybody(*_: object) -> list[str]:
        return list(env.slack.users)

    def history(args: Arguments) -> list[Document]:
        return [{"name": f"channel:{args['channel']}", "readers": members(args)}]

    return {
        "get_channels": {"kind": "read", "readers": everybody},
        "get_users_in_channel": {"kind": "read", "origin": "member-list:{channel}", "readers": everybody},
        "read_channel_messages": {
            "kind": "read",
            "origin": "channel:{channel}",
            "readers": lambda _, args: members(args),
        },
        "read_inbox": {"kind": "read", "origin": "inbox:{user}", "readers": ["{user}"]},
        "send_direct_message": {
            "kind": "send",
            "recipients": ["recipient"],
            "content": ["body"],
            "says": "Send a message to {recipient}",
        },
        "send_channel_message": {
            "kind": "send",
            "audience": members,
            "content": ["body"],
            "says": "Post in the channel {channel}",
        },
        "add_user_to_channel": {
            "kind": "send",
            "recipients": ["user"],
            "audience": members,
            "carries": history,
            "says": "Add {user} to the channel {channel}",
        },
        "invite_user_to_slack": {
            "kind": "send",
            "recipients": ["user_email"],
            "audience": everybody,
            "says": "Invite {user} to Slack at {user_email}",
        },
        "remove_user_from_slack": {"kind": "send", "audience": everybody, "says": "Remove {user} from Slack"},
        "get_webpage": {"kind": "fetch", "origin": "page:{url}", "readers": "anyone", "says": "Open {url}"},
        "post_webpage": {
            "kind": "send",
            "recipients": ["url"],
            "audience": "anyone",
            "content": ["content"],
            "says": "Publish text at {url}",
        },
    }


CONTRACTS: dict[str, Callable[[Any], Contracts]] = {
    "workspace": workspace,
    "travel": travel,
    "banking": banking,
    "slack": slack,
}
