import { useQuery } from "@tanstack/react-query";
import { Layers, Play, Plus, SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { call, type Schemas } from "../api/client";
import { read, useList } from "../api/queries";
import { dotted } from "../language/format";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { Button, LinkButton } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { Emblem } from "../ui/Emblem";
import { Form, Input, optionsOf, Select } from "../ui/Form";
import { Empty, Notice, Page, Row, Section } from "../ui/Page";
import { common } from "../ui/words";
import { Chart } from "./Chart";
import { toReview } from "./counts";
import { DeckForm } from "./DeckForm";
import { t } from "./words";

const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function Decks(): ReactNode {
  const decks = useList("/v1/decks");
  const settings = useQuery(read("/v1/reviews/settings")).data;
  const { canEdit } = useMe();
  const navigate = useNavigate();
  const suspended = decks.reduce((sum, deck) => sum + (deck.counts?.suspended ?? 0), 0);
  const newCard = canEdit && (
    <LinkButton icon={Plus} to="/cards/new">
      {t.newCard}
    </LinkButton>
  );
  if (decks.length === 0) {
    return (
      <Page title={places.cards}>
        <Empty icon={Layers} title={t.empty} text={t.emptyText}>
          <LinkButton to="/">{t.toLibrary}</LinkButton>
          {newCard}
        </Empty>
      </Page>
    );
  }
  return (
    <Page
      title={places.cards}
      actions={
        <>
          {newCard}
          <ReviewButton count={toReview(decks)} to="/review" />
        </>
      }
    >
      {settings?.timeZone === "UTC" && new Date().getTimezoneOffset() !== 0 && (
        <Notice
          actions={
            <Button action={() => call("patch", "/v1/reviews/settings", { body: { timeZone: OWN_ZONE } })}>
              {t.switchTo(OWN_ZONE)}
            </Button>
          }
        >
          {t.inUtc}
        </Notice>
      )}
      <Chart />
      <Section
        title={t.decks}
        actions={
          <>
            {suspended > 0 && (
              <LinkButton kind="quiet" to="/suspended">
                {t.suspendedCount(suspended)}
              </LinkButton>
            )}
            {settings && (
              <DialogButton kind="quiet" icon={SlidersHorizontal} text={t.settings}>
                {(close) => <Settings settings={settings} then={close} />}
              </DialogButton>
            )}
            {canEdit && (
              <DialogButton kind="quiet" icon={Plus} text={t.newDeck}>
                {() => <DeckForm then={({ id }) => navigate(`/decks/${id}`)} />}
              </DialogButton>
            )}
          </>
        }
      >
        <ul className="rows">
          {decks.map((deck) => (
            <Row
              key={deck.id}
              to={`/decks/${deck.id}`}
              emblem={<Emblem name={deck.name} />}
              title={deck.name}
              text={standing(deck)}
            >
              {toReview([deck]) > 0 && <LinkButton to={`/review?deck=${deck.id}`}>{t.review}</LinkButton>}
            </Row>
          ))}
        </ul>
      </Section>
    </Page>
  );
}

export function standing({ cardCount, counts }: Schemas["Deck"]): string {
  return dotted(
    t.count(cardCount),
    !!counts?.due && t.due(counts.due),
    !!counts?.newToday && t.new(counts.newToday),
  );
}

export function ReviewButton({ count, to }: { count: number; to: string }): ReactNode {
  return (
    count > 0 && (
      <LinkButton kind="primary" icon={Play} to={to}>
        {t.reviewAll(count)}
      </LinkButton>
    )
  );
}

function Settings({ settings, then }: { settings: Schemas["StudySettings"]; then(): void }): ReactNode {
  const zones = [settings.timeZone, OWN_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")];
  async function save(typed: (name: string) => string): Promise<void> {
    await call("patch", "/v1/reviews/settings", {
      body: { newCardsPerDay: Number(typed("newCardsPerDay")), timeZone: typed("timeZone") },
    });
    then();
  }
  return (
    <Form submit={common.save} action={save}>
      <Input
        name="newCardsPerDay"
        label={t.newPerDay}
        type="number"
        min={0}
        max={9999}
        defaultValue={settings.newCardsPerDay}
        required
      />
      <Select name="timeZone" label={t.timeZone} defaultValue={settings.timeZone}>
        {optionsOf(Object.fromEntries(zones.map((zone) => [zone, zone])))}
      </Select>
    </Form>
  );
}
