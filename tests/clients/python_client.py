"""Runs a sync, and a card of each type, through the client that is generated from the spec."""

import os

from excerpta_client import AuthenticatedClient
from excerpta_client import models as m
from excerpta_client.api.excerpts import list_items, replace_source
from excerpta_client.api.flashcards import create_card, create_deck

client = AuthenticatedClient(os.environ["EXCERPTA_URL"], os.environ["EXCERPTA_TOKEN"])

items = [
    m.Item(external_id="python:1", quote="学而时习之", time=1),
    m.Item(external_id="python:2", quote="Two."),
]
counts = replace_source.sync("a/b c", client=client, body=m.Replacement(title="Python", items=items))
assert isinstance(counts, m.SyncResult) and counts.inserted == 2, counts
page = list_items.sync("a/b c", client=client)
assert isinstance(page, m.PageStoredItem), page
assert [(item.quote, item.time) for item in page.items] == [("学而时习之", 1), ("Two.", None)]

refused = replace_source.sync(
    "a", client=client, body=m.Replacement(items=[m.Item(external_id="1", quote=" ")])
)
assert isinstance(refused, m.Problem) and refused.errors and refused.errors[0].pointer == "/items/0/quote"

deck = create_deck.sync(client=client, body=m.NewDeck(name="Python"))
assert isinstance(deck, m.Deck), deck
choices = m.ChoiceData(options=[m.ChoiceOption(id=id, label=id, is_correct=id == "a") for id in "ab"])
for new, kind, data, stored in [
    (m.NewQaCard, "qa", m.QaData(answer="So."), m.QaCard),
    (m.NewBooleanCard, "boolean", m.BooleanData(boolean_answer=True), m.BooleanCard),
    (m.NewClozeCard, "cloze", m.ClozeData(blanks=[m.Blank(id="1", answer="So.")]), m.ClozeCard),
    (m.NewSingleChoiceCard, "single-choice", choices, m.SingleChoiceCard),
    (m.NewMultipleChoiceCard, "multiple-choice", choices, m.MultipleChoiceCard),
]:
    card = create_card.sync(client=client, body=new(type_=kind, deck_id=deck.id, prompt="Why?", data=data))
    assert isinstance(card, stored) and card.data == data, card
print("The Python client synced, and made a card of each type.")
