// A form keeps what was typed when its request fails, and shows each broken rule beside its field.

import {
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useEffect,
  useId,
  useRef,
  useState,
} from "react";
import { ApiError, type Schemas } from "../api/client";
import { useAction } from "./action";
import { Button } from "./Button";
import { explain, explainRule } from "./Failure";
import { common } from "./words";

type Violation = Schemas["Violation"];
const Violations = createContext<Violation[]>([]);

/** A field's `name` is its pointer in the request, without the first slash. */
const isAbout = (name: string, { pointer }: Violation): boolean => `${pointer}/`.startsWith(`/${name}/`);

interface FormProps {
  submit: string;
  kind?: "primary" | "danger";
  action(typed: (name: string) => string, form: HTMLFormElement): unknown;
  onCancel?(): void;
  /** Beside the submit button. */
  extra?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Form({
  submit,
  kind = "primary",
  action,
  onCancel,
  extra,
  className,
  children,
}: FormProps): ReactNode {
  const element = useRef<HTMLFormElement>(null);
  const [error, setError] = useState<unknown>();
  const [run, isBusy] = useAction({ onError: setError });
  const violations = (error instanceof ApiError && error.problem.errors) || [];
  const names = [...(element.current?.querySelectorAll<HTMLElement>("[data-field]") ?? [])].map(
    (it) => it.dataset.field,
  );
  const unplaced = violations.filter((violation) => !names.some((name) => name && isAbout(name, violation)));
  useEffect(() => {
    const wrong = error ? element.current?.querySelector<HTMLElement>("[aria-invalid=true]") : undefined;
    wrong?.closest("details")?.setAttribute("open", "");
    wrong?.focus();
  }, [error]);
  useEffect(() => {
    // What was typed now would be in neither the request nor the page that follows it.
    const [form, listening] = [element.current, new AbortController()];
    const refuse = (event: Event): void => {
      event.preventDefault();
      event.stopPropagation();
    };
    if (isBusy) form?.addEventListener("beforeinput", refuse, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, [isBusy]);
  return (
    <form
      ref={element}
      className={`form ${className ?? ""}`}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        const [form, values] = [event.currentTarget, new FormData(event.currentTarget)];
        setError(undefined);
        run(() => action((name) => String(values.get(name) ?? ""), form));
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
      }}
    >
      <Violations value={violations}>{children}</Violations>
      {error !== undefined && (
        <div className="form-error" role="alert">
          <p>{explain(error)}</p>
          {unplaced.map(({ pointer, detail }) => (
            <p key={pointer + detail}>
              {pointer && <code>{pointer.slice(1)}</code>} {explainRule(detail)}
            </p>
          ))}
        </div>
      )}
      <footer className="cluster">
        <Button type="submit" kind={kind} isBusy={isBusy}>
          {submit}
        </Button>
        {onCancel && <Button onClick={onCancel}>{common.cancel}</Button>}
        {extra}
      </footer>
    </form>
  );
}

export interface Labelling {
  name: string;
  label: string;
  hint?: string;
  isLabelHidden?: boolean;
}

interface Wiring {
  id: string;
  "aria-labelledby": string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

/** Puts a label, a hint and any error around a control. */
export function Labelled(props: Labelling & { children(wiring: Wiring): ReactNode }): ReactNode {
  const id = useId();
  const violation = use(Violations).find((violation) => isAbout(props.name, violation));
  const [labelId, noteId] = [`${id}label`, `${id}note`];
  return (
    <div className="field" data-field={props.name}>
      <label id={labelId} htmlFor={id} className={props.isLabelHidden ? "unseen" : undefined}>
        {props.label}
      </label>
      {props.children({
        id,
        "aria-labelledby": labelId,
        "aria-describedby": noteId,
        "aria-invalid": !!violation,
      })}
      <small id={noteId} className={violation ? "wrong" : "muted"}>
        {violation ? explainRule(violation.detail) : props.hint}
      </small>
    </div>
  );
}

function labelled<Tag extends "input" | "textarea" | "select">(
  tag: Tag,
): (props: Labelling & ComponentProps<Tag>) => ReactNode {
  const Control: string = tag;
  return ({ label, hint, isLabelHidden, ...control }) => (
    <Labelled name={control.name} {...{ label, hint, isLabelHidden }}>
      {(wiring) => <Control {...{ ...wiring, ...control }} />}
    </Labelled>
  );
}

export const Input = labelled("input");
export const TextArea = labelled("textarea");
export const Select = labelled("select");

export const optionsOf = (names: Record<string, string>): ReactNode =>
  Object.entries(names).map(([value, name]) => (
    <option key={value} value={value}>
      {name}
    </option>
  ));
