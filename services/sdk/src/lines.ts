/** Runs the writes to each key in the order of their calls, so that a retry cannot overwrite a later one. */
export class Lines {
  readonly #lasts = new Map<string, Promise<unknown>>();

  /** `ready` is what the write needs first. If that fails, so does the write. */
  run<Ready, Result>(
    key: string,
    ready: Promise<Ready>,
    write: (ready: Ready) => Promise<Result>,
  ): Promise<Result> {
    const earlier = this.#lasts.get(key);
    const result = Promise.all([ready, earlier]).then(([value]) => write(value));
    const done = Promise.allSettled([result, earlier]).then(() => {
      if (this.#lasts.get(key) === done) this.#lasts.delete(key);
    });
    this.#lasts.set(key, done);
    return result;
  }
}
