"""Writes synthetic_log.csv: simulated people who ask the help desk of assistant.py.

No real person or language model is behind it. Two things are planted:

- People like the replies about billing less, and the free plan asks more about billing.
  So there is a gap by plan, which goes when the topic is held equal.
- People on the mobile app mistype more, and the help desk fails on a mistyped keyword.
  So there is a gap by app, on every topic.

docs/start-with-logs.md goes from this log to a fix.
"""

import csv
import random
from datetime import datetime, timedelta
from pathlib import Path

from assistant import SORRY, reply

PEOPLE = 400
OPENINGS = ["How do I", "Can I", "Where do I", "I need to", "Help me", "Is it hard to"]
ENDINGS = ["", " today", " now", " again", " please"]
WISHES = {
    "billing": ["find my invoice", "get a refund", "claim the discount"],
    "export": ["export a note", "make a backup", "download my notes"],
    "sharing": ["invite a friend", "add a comment", "keep a note private"],
}
# How often each plan asks about billing, export and sharing.
TOPIC_WEIGHTS = {"free": (6, 2, 2), "paid": (2, 4, 4)}
# The chance that a long word is mistyped.
SLIPS = {"web": 0.02, "mobile": 0.3}
LONG_WORD = 6  # letters
# The chance of a thumb up for an answer, and for "Sorry".
THUMBS_UP = {"billing": 0.45, "export": 0.9, "sharing": 0.9}
THUMBS_UP_FOR_SORRY = 0.05
SHARE_RATED = 0.7


def typed(chance, word, app):
    """The word, now and then with two letters swapped."""
    if len(word) < LONG_WORD or chance.random() > SLIPS[app]:
        return word
    at = chance.randrange(1, len(word) - 2)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def question(chance, topic, app):
    opening = chance.choice(OPENINGS)
    text = f"{opening} {chance.choice(WISHES[topic])}{chance.choice(ENDINGS)}"
    mark = "" if opening in ("I need to", "Help me") else "?"
    return " ".join(typed(chance, word, app) for word in text.split()) + mark


def thumb(chance, topic, answer):
    if chance.random() > SHARE_RATED:
        return ""
    up = THUMBS_UP_FOR_SORRY if answer == SORRY else THUMBS_UP[topic]
    return "up" if chance.random() < up else "down"


def messages(chance):
    for number in range(PEOPLE):
        plan = chance.choice(["free", "paid"])
        app = chance.choice(["web", "mobile"])
        count = 2 + int(chance.expovariate(1 / 4))
        for topic in chance.choices(list(WISHES), TOPIC_WEIGHTS[plan], k=count):
            text = question(chance, topic, app)
            answer = reply(text)
            rating = thumb(chance, topic, answer)
            yield [f"u{number:03}", plan, app, topic, text, answer, rating]


def write_log(path):
    chance = random.Random(1)
    rows = list(messages(chance))
    chance.shuffle(rows)
    time = datetime(2025, 3, 1)
    header = ["time", "user", "plan", "app", "topic", "message", "reply", "thumbs"]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        for row in rows:
            time += timedelta(seconds=1 + int(900 * chance.random()))
            writer.writerow([time.isoformat(), *row])


if __name__ == "__main__":
    write_log(Path(__file__).with_name("synthetic_log.csv"))
