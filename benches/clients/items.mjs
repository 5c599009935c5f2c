// Made-up highlights, half in words and half in hanzi, some of which are far commoner than others.

const skewed = (range) => Math.floor(range ** Math.random());
const prose = (chinese) =>
  Array.from({ length: 10 + Math.random() * 30 }, () =>
    chinese
      ? String.fromCodePoint(0x4e00 + skewed(3500), 0x4e00 + skewed(3500))
      : `${(skewed(9000) * 7919).toString(36)} `,
  ).join("");

export const itemsOf = (key, size) =>
  Array.from({ length: size }, (_, index) => ({
    externalId: `${key}:${index}`,
    quote: prose(index % 2),
    location: `p. ${index % 600}`,
    time: 1_700_000_000_000 + index,
  }));
