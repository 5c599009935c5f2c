import "./plugins.css";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode, type Schemas } from "../api/client";
import { confirm } from "../ui/Confirm";
import { permissionMeanings, permissionNames, t } from "./words";

export type Permission = Schemas["Permission"];

interface Props {
  asked: Permission[];
  /** With this, each is a checkbox that a form can read. */
  granted?: Permission[];
  pending?: Permission[];
  legend?: string;
  disabled?: boolean;
}

/** Each permission in plain words, under what every plugin may do. */
export function Permissions({ asked, granted, pending = [], legend, disabled }: Props): ReactNode {
  const meaning = (name: string, text: string, isNew = false): ReactNode => (
    <span>
      <strong>
        {name}
        {isNew && <span className="badge warning">{t.newlyAsked}</span>}
      </strong>
      <small className="muted">{text}</small>
    </span>
  );
  const fixed = (name: string, text: string): ReactNode => (
    <p key={name} className="check">
      <Check /> {meaning(name, text)}
    </p>
  );
  return (
    <fieldset className="permissions stack" disabled={disabled}>
      {legend && <legend>{legend}</legend>}
      {fixed(t.always, t.alwaysMeaning)}
      {asked.map((it) =>
        granted ? (
          <label key={`${it} ${granted.includes(it)}`} className="check" htmlFor={it}>
            <input id={it} type="checkbox" name="grant" value={it} defaultChecked={granted.includes(it)} />
            {meaning(permissionNames[it], permissionMeanings[it], pending.includes(it))}
          </label>
        ) : (
          fixed(permissionNames[it], permissionMeanings[it])
        ),
      )}
    </fieldset>
  );
}

export const grantIn = (form: HTMLFormElement): Permission[] =>
  new FormData(form).getAll("grant") as Permission[];

/** Asks before a plugin takes over what one of the same id, from the other origin, left. It gives nothing on a no. */
export async function adopting<T>(install: (adopt: boolean) => Promise<T>): Promise<T | undefined> {
  try {
    return await install(false);
  } catch (error) {
    if (!hasCode(error, "other_origin")) throw error;
    return (await confirm({ title: t.adoptTitle, text: t.adoptText, yes: t.adopt }))
      ? install(true)
      : undefined;
  }
}
