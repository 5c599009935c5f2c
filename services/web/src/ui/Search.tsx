import { SearchIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { useSearchParams } from "react-router";
import { optionsOf } from "./Form";

const TYPING_MS = 120;

type Change = (changes: Record<string, string | undefined>) => void;

/** A view's search and filters, which are in its URL. */
export function useFilters(): [Record<string, string | undefined>, Change] {
  const [parameters, setParameters] = useSearchParams();
  const filters = Object.fromEntries([...parameters].filter(([, value]) => value));
  const change: Change = (changes) => {
    const next = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    setParameters(
      next.filter((entry): entry is [string, string] => !!entry[1]),
      { replace: true, preventScrollReset: true },
    );
  };
  return [filters, change];
}

interface SearchProps extends ComponentProps<"input"> {
  label: string;
  value?: string;
  onSearch(q: string): void;
}

/** Searches as the user types, but not for the letters that an input method has yet to turn into hanzi. */
export function Search({ label, value = "", onSearch, ...rest }: SearchProps): ReactNode {
  const [typed, setTyped] = useState(value);
  const [isComposing, setComposing] = useState(false);
  const sent = useRef(value);
  const send = useEffectEvent(onSearch);
  useEffect(() => {
    if (value !== sent.current) setTyped(value);
    sent.current = value;
  }, [value]);
  useEffect(() => {
    if (isComposing || typed === sent.current) return;
    const timer = setTimeout(() => {
      sent.current = typed;
      send(typed);
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, isComposing]);
  return (
    <div className="search">
      <SearchIcon />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onCompositionStart={() => setComposing(true)}
        onCompositionEnd={() => setComposing(false)}
        {...rest}
      />
    </div>
  );
}

interface FilterProps {
  name: string;
  label: string;
  /** What it says while it lets everything through. */
  any: string;
  options: Record<string, string>;
  /** For values that are not on offer, but may be in the URL. */
  names?: Record<string, string>;
}

export function Filter({ name, label, any, options, names }: FilterProps): ReactNode {
  const [{ [name]: value = "" }, change] = useFilters();
  return (
    <select
      className={value ? "filter set" : "filter"}
      aria-label={label}
      value={value}
      onChange={(event) => change({ [name]: event.target.value })}
    >
      <option value="">{any}</option>
      {optionsOf(options)}
      {value && !Object.hasOwn(options, value) && <option value={value}>{names?.[value] ?? value}</option>}
    </select>
  );
}
