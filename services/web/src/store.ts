import { useSyncExternalStore } from "react";

interface Store<T> {
  get(): T;
  set(value: T): void;
  use(): T;
}

/** A value that code outside React sets, and components follow. */
export function store<T>(value: T): Store<T> {
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const get = (): T => value;
  return {
    get,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    use: function useValue() {
      return useSyncExternalStore(subscribe, get);
    },
  };
}
