// A form's fields, from a tool's JSON Schema.

import type { ReactNode } from "react";
import { ApiError, type Schemas } from "../api/client";
import { Input, Select, TextArea } from "../ui/Form";
import { t } from "./words";

export type Args = Record<string, unknown>;

interface Schema {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  default?: unknown;
  description?: string;
}

export interface Field {
  name: string;
  schema: Schema;
}

/** A union of literals is a choice, and what may also be null is itself. */
function simplified(schema: Schema): Schema {
  const types = [schema.type].flat().filter((type) => type && type !== "null");
  if (types.length === 1) return { ...schema, type: types[0] };
  const kinds = schema.anyOf?.filter(({ type }) => type !== "null") ?? [];
  if (kinds.length === 1) return { ...kinds[0], ...schema };
  return kinds.length > 1 && kinds.every((kind) => "const" in kind)
    ? { ...schema, enum: kinds.map((kind) => kind.const) }
    : schema;
}

export function fieldsOf(details?: Schemas["ToolDetails"]): Field[] {
  const schemas = details?.inputSchema.properties as Record<string, Schema> | undefined;
  return details?.fields.map((name) => ({ name, schema: simplified(schemas?.[name] ?? {}) })) ?? [];
}

const choicesOf = ({ schema }: Field): unknown[] | undefined =>
  schema.type === "boolean" ? [true, false] : schema.enum;
/** Any other field holds JSON. */
const isText = (field: Field): boolean => field.schema.type === "string" && !choicesOf(field);

/** What is typed in the form's field of that name. */
export function jsonIn(typed: (name: string) => string, name: string): unknown {
  try {
    return JSON.parse(typed(name));
  } catch {
    const errors = [{ pointer: `/${name}`, detail: t.notJson }];
    throw new ApiError({ status: 422, code: "validation_failed", errors });
  }
}

/** An empty field is left out, so that its default holds. */
export function argsIn(typed: (name: string) => string, fields: Field[]): Args {
  const given = fields.filter(({ name }) => typed(`args/${name}`) !== "");
  return Object.fromEntries(
    given.map((field) => [
      field.name,
      isText(field) ? typed(`args/${field.name}`) : jsonIn(typed, `args/${field.name}`),
    ]),
  );
}

export function ArgumentField({
  field,
  value = field.schema.default,
}: {
  field: Field;
  value: unknown;
}): ReactNode {
  const { type, description } = field.schema;
  const shown =
    value === undefined || value === null ? "" : isText(field) ? String(value) : JSON.stringify(value);
  const common = { name: `args/${field.name}`, label: field.name, hint: description, defaultValue: shown };
  const choices = choicesOf(field);
  if (choices) {
    return (
      <Select key={shown} {...common}>
        <option value="" />
        {choices.map((choice) => (
          <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
            {String(choice)}
          </option>
        ))}
      </Select>
    );
  }
  if (type === "number" || type === "integer")
    return <Input key={shown} {...common} type="number" step="any" />;
  return (
    <TextArea
      key={shown}
      {...common}
      rows={isText(field) ? 1 : 3}
      hint={description ?? (isText(field) ? undefined : t.asJson)}
    />
  );
}
