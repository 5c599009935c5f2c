import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { Cited, StopCiting } from "../library/Citations";
import type { Node } from "./nodes";
import { RichText } from "./RichText";

export function Passage({
  title,
  nodes,
  children,
}: {
  title: string | null;
  nodes: Node[];
  children?: ReactNode;
}): ReactNode {
  return (
    <article className="excerpt">
      <blockquote>
        <RichText nodes={nodes} />
      </blockquote>
      {(title || children) && (
        <footer>
          <strong className="cluster">{title}</strong>
          {children}
        </footer>
      )}
    </article>
  );
}

interface Props {
  references: Schemas["Reference"][];
  onRemove?(index: number): void;
}

export function References({ references, onRemove }: Props): ReactNode {
  return [...references.entries()].map(([position, reference]) => {
    const remove = onRemove && <StopCiting onClick={() => onRemove(position)} />;
    return reference.refType === "content" ? (
      <Cited key={position} material={reference.contentRef}>
        {remove}
      </Cited>
    ) : (
      <Passage key={position} title={reference.title} nodes={reference.customContent}>
        {remove}
      </Passage>
    );
  });
}
