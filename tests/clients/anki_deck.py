"""Exports a deck of all five types, and has Anki's own library import it twice."""

import html
import os
import re
import tempfile
from pathlib import Path

import httpx
from anki.collection import Collection, ImportAnkiPackageRequest

AWKWARD = "a::b }} {{c2::<b>x</b>}} [sound:y] 学:"

service = httpx.Client(
    base_url=os.environ["EXCERPTA_URL"],
    headers={"Authorization": f"Bearer {os.environ['EXCERPTA_USER_TOKEN']}"},
    trust_env=False,
)
deck = service.post("/v1/decks", json={"name": "论语"}).json()["id"]
options = [{"id": "1", "label": AWKWARD, "isCorrect": True}, {"id": "2", "label": "no", "isCorrect": False}]
blanks = [{"id": "1", "placeholder": "___", "answer": AWKWARD}, {"id": "2", "answer": "last"}]
kinds = {
    "qa": {"answer": AWKWARD},
    "boolean": {"booleanAnswer": False},
    "cloze": {"blanks": blanks},
    "single-choice": {"options": options},
    "multiple-choice": {"options": options},
}
cards = [
    {"deckId": deck, "type": kind, "prompt": f"**{kind}** is ___ here", "data": data, "tags": ["two words"]}
    for kind, data in kinds.items()
]
ids = service.post("/v1/cards/batch", json={"cards": cards}).json()["ids"]


def shown(page):
    page = re.sub(r'(?s)<style>.*?</style>|data-cloze="[^"]*"', "", page)
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def imported(collection, folder):
    package = folder / "deck.apkg"
    package.write_bytes(service.get(f"/v1/decks/{deck}/export").raise_for_status().content)
    collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(package)))
    found = collection.find_cards("deck:论语 tag:two_words", order="c.due")
    assert len(found) == collection.card_count() == collection.note_count() == 5
    return [(shown(card.question()), shown(card.answer())) for card in map(collection.get_card, found)]


with tempfile.TemporaryDirectory() as name:
    collection = Collection(f"{name}/collection.anki2")
    qa, boolean, cloze, single, multiple = imported(collection, Path(name))
    assert qa == ("qa is ___ here", f"qa is ___ here{AWKWARD}"), qa
    assert boolean[1].endswith("False") and "False" not in boolean[0], boolean
    assert cloze == ("cloze is [...] here[...]", f"cloze is {AWKWARD} herelast"), cloze
    for question, answer in (single, multiple):
        assert AWKWARD in question and "✓" not in question and f"✓ {AWKWARD}✗ no" in answer, answer

    service.patch(f"/v1/cards/{ids[0]}", json={"data": {"answer": "Changed"}}).raise_for_status()
    assert imported(collection, Path(name))[0][1] == "qa is ___ hereChanged"
    collection.close()
