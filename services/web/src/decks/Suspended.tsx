import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../api/client";
import { usePages } from "../api/queries";
import { promptOf } from "../cards/blanks";
import { t as cards, cardTypes } from "../cards/words";
import { places } from "../shell/words";
import { Button } from "../ui/Button";
import { Empty, Page, Row } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { t } from "./words";

export function Suspended(): ReactNode {
  const suspended = usePages("/v1/reviews/suspended");
  return (
    <Page title={t.suspended} back={{ to: "/decks", label: places.cards }}>
      <Paged pages={suspended} empty={<Empty icon={Pause} title={t.noneSuspended} />}>
        {(card) => (
          <Row key={card.id} to={`/cards/${card.id}`} title={promptOf(card)} text={cardTypes[card.type]}>
            <Button
              icon={Play}
              action={() =>
                call("patch", "/v1/cards/{id}/schedule", {
                  path: { id: card.id },
                  body: { suspended: false },
                })
              }
            >
              {cards.resume}
            </Button>
          </Row>
        )}
      </Paged>
    </Page>
  );
}
