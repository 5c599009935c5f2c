import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "../shell/session";
import { places } from "../shell/words";
import { Button } from "../ui/Button";
import { Page, Row, Section } from "../ui/Page";
import { Import } from "./Import";
import { download } from "./transfer";
import { t } from "./words";

export function Exchange(): ReactNode {
  return (
    <Page title={places.exchange} back={{ to: "/", label: places.library }}>
      {useMe().canEdit && <Import />}
      <Section title={t.exporting} text={t.exportText}>
        <ul className="rows">
          {(["excerpta", "csv", "markdown"] as const).map((format) => (
            <Row key={format} title={t[format]} text={t[`${format}Text`]}>
              <Button icon={Download} action={() => download(`v1/exports/${format}`)}>
                {t.download}
              </Button>
            </Row>
          ))}
        </ul>
      </Section>
    </Page>
  );
}
