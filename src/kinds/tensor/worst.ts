/** The items furthest outside the tolerance, in order. Of two equals, the earlier comes first. */
export class Worst<Item extends { atolNeeded: number }> {
  readonly items: Item[] = []
  /** Only an item above this is worth making. */
  floor = -Infinity
  readonly #size: number

  constructor(size: number) {
    this.#size = size
  }

  add(item: Item): void {
    const { items } = this
    items.splice(items.findLastIndex(({ atolNeeded }) => atolNeeded >= item.atolNeeded) + 1, 0, item)
    items.splice(this.#size)
    if (items.length === this.#size) this.floor = items.at(-1)!.atolNeeded
  }
}
