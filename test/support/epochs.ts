export const epochsOf = (records) => [...records].flatMap(({ epoch }) => epoch ?? []);

/** The names of the fields, at any depth, that hold NaN or an infinity. */
export function notFinite(value) {
  const names = [];
  JSON.stringify(value, (name, field) => {
    if (typeof field === 'number' && !Number.isFinite(field)) names.push(name);
    return field;
  });
  return names;
}
