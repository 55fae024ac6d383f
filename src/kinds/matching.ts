/**
 * Pairs as many items as can be, one to one. `choices[item]` lists the partners that suit it, the best first.
 * It gives each paired partner's item.
 */
export function matchMost(choices: readonly (readonly number[])[]): Map<number, number> {
  const itemOf = new Map<number, number>()
  const place = (item: number, tried: Set<number>): boolean => {
    const partners = choices[item]!
    const partner =
      partners.find((one) => !itemOf.has(one)) ??
      partners.find((one) => !tried.has(one) && place(itemOf.get(one)!, tried.add(one)))
    if (partner !== undefined) itemOf.set(partner, item)
    return partner !== undefined
  }
  for (const item of choices.keys()) place(item, new Set())
  return itemOf
}
