/** The page keeps what it shows after the `#`, which is never sent to a server or its logs. */
export const address = () => new URLSearchParams(location.hash.slice(1));

export const linkTo = (fields: Record<string, string>) => `#${new URLSearchParams(fields)}`;

/** Corrects the address with no new entry in the history, so that Back still leads out. */
export function amendAddress(fields: Record<string, string>): void {
  location.replace(linkTo({ ...Object.fromEntries(address()), ...fields }));
}

/** The table that an invitation leads to, if this text has one in it. */
export const invitedTable = (text: string) => /#table=([\w-]+)/.exec(text)?.[1];
