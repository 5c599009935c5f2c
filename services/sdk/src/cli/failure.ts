import { type Address, checkedUrl, setting } from "../address.js";

/** Something for the user to put right, so it is shown without a stack. */
export class Failure extends Error {}

export function required(name: string, meaning: string): string {
  const value = setting(name);
  if (!value) throw new Failure(`Set ${name} to ${meaning}.`);
  return value;
}

export function service(address: Address): Required<Address> {
  try {
    return { url: checkedUrl(address), allowInsecure: address.allowInsecure ?? false };
  } catch (error) {
    throw new Failure((error as Error).message.replace("`url`", "--url"));
  }
}
