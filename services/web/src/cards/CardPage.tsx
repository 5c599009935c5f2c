import { useQuery } from "@tanstack/react-query";
import { Pause, Pencil, Play, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { call } from "../api/client";
import { read, useRead } from "../api/queries";
import { dotted, moment } from "../language/format";
import { usePathId } from "../shell/pathId";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { Button, LinkButton } from "../ui/Button";
import { confirm } from "../ui/Confirm";
import { Page, Section } from "../ui/Page";
import { common } from "../ui/words";
import { Face } from "./Face";
import { References } from "./References";
import { cardTypes, difficulties, t } from "./words";

export function CardPage(): ReactNode {
  const path = { id: usePathId() };
  const card = useRead("/v1/cards/{id}", { path });
  const { suspended, due } = useRead("/v1/cards/{id}/schedule", { path });
  const deck = useQuery(read("/v1/decks/{id}", { path: { id: card.deckId } })).data;
  const { canEdit } = useMe();
  const navigate = useNavigate();

  async function remove(): Promise<void> {
    if (!(await confirm({ title: t.deleteTitle, text: t.deleteText, yes: common.delete }))) return;
    await call("delete", "/v1/cards/{id}", { path });
    await navigate(`/decks/${card.deckId}`, { replace: true });
  }
  const actions = (
    <>
      <Button
        icon={suspended ? Play : Pause}
        action={() => call("patch", "/v1/cards/{id}/schedule", { path, body: { suspended: !suspended } })}
      >
        {suspended ? t.resume : t.suspend}
      </Button>
      {canEdit && (
        <>
          <LinkButton icon={Pencil} to="edit">
            {common.edit}
          </LinkButton>
          <Button kind="quiet" icon={Trash2} label={common.delete} action={remove} />
        </>
      )}
    </>
  );
  return (
    <Page
      title={cardTypes[card.type]}
      subtitle={dotted(
        difficulties[card.difficulty],
        suspended ? t.suspended : due ? t.due(moment(due)) : t.isNew,
        card.tags.join(", "),
      )}
      back={{ to: `/decks/${card.deckId}`, label: deck?.name ?? places.cards }}
      actions={actions}
    >
      <div className="panel sheet">
        <Face card={card} isRevealed />
      </div>
      {card.references.length > 0 && (
        <Section title={t.references}>
          <References references={card.references} />
        </Section>
      )}
    </Page>
  );
}
