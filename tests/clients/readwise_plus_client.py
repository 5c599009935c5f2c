"""Has the `readwise-plus` package call each route."""

import os
from dataclasses import replace
from datetime import UTC, datetime

from readwise_sdk import ReadwiseClient
from readwise_sdk.v2.models import BookCategory, HighlightColor, HighlightCreate, HighlightUpdate

client = ReadwiseClient(api_key=os.environ["EXCERPTA_TOKEN"])
client._config = replace(client._config, v2_base_url=f"{os.environ['EXCERPTA_URL']}/api/v2")
api = client.v2

ids = api.create_highlights(
    [
        HighlightCreate(text=f"Line {it}", title="Lines", category=BookCategory.TWEETS, location=it)
        for it in range(250)
    ]
)
[book] = api.list_books(category=BookCategory.TWEETS)
assert api.get_book(book.id).num_highlights == 250
assert [it.id for it in api.list_highlights(book_id=book.id)] == ids

before = datetime.now(UTC)
edited = api.update_highlight(ids[0], HighlightUpdate(note="Edited", color=HighlightColor.BLUE))
assert (edited.note, edited.color, edited.location) == ("Edited", HighlightColor.BLUE, 0), edited
kept, dropped = (api.create_highlight_tag(ids[1], name) for name in ["first", "second"])
kept = api.update_highlight_tag(ids[1], kept.id, "kept")
api.delete_highlight_tag(ids[1], dropped.id)
assert list(api.list_highlight_tags(ids[1])) == api.get_highlight(ids[1]).tags == [kept]
api.delete_highlight(ids[2])

[changed] = api.export_highlights(updated_after=before, include_deleted=True)
assert [it.id for it in changed.highlights] == ids[:3], changed
assert [it.id for it in api.list_highlights(updated_after=before)] == ids[:2]
[whole] = api.export_highlights(book_ids=[book.id])
assert len(whole.highlights) == 249
