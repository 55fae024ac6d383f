import type { InputPort } from '../../backends/backend.ts'
import { isRecord } from '../../base/errors.ts'
import { is, rule } from '../../base/options.ts'
import type { Tensor } from '../../base/tensor.ts'
import { listNames, printable } from '../../base/text.ts'

export type Feeds = Record<string, Tensor>

export const ARE_PORTS = is.listOf(
  rule(
    '{ name, type, shape }, with a size or a name for each dimension',
    (port) =>
      isRecord(port) &&
      !is.text(port.name) &&
      !is.text(port.type) &&
      Array.isArray(port.shape) &&
      port.shape.every((size) => !is.either(is.count, is.text)(size)),
  ),
)

const showShape = (shape: InputPort['shape']): string => `[${printable(shape.join(', '))}]`

export const showFeeds = (feeds: Feeds): string =>
  listNames(Object.entries(feeds).map(([name, { dims }]) => `${name} ${showShape(dims)}`))

/** Why a model with these ports cannot take the feeds. It follows "the model". */
export function misfit(ports: readonly InputPort[], feeds: Feeds): string | undefined {
  const unknown = Object.keys(feeds).filter((name) => !ports.some((port) => port.name === name))
  const unfed = ports.flatMap(({ name }) => (Object.hasOwn(feeds, name) ? [] : name))
  const names = [
    unknown.length > 0 && `has no input ${listNames(unknown)}`,
    unfed.length > 0 && `also needs ${listNames(unfed)}`,
  ]
  if (names.some(Boolean)) return names.filter(Boolean).join(', and ')

  for (const { name, shape } of ports) {
    const { dims } = feeds[name]!
    const fits =
      dims.length === shape.length && shape.every((size, axis) => typeof size === 'string' || size === dims[axis])
    // An empty shape is also what a runtime says of an input whose rank is free.
    if (!fits && shape.length > 0) return `takes ${printable(name)} as ${showShape(shape)}, not ${showShape(dims)}`
  }
  return undefined
}

/** Each input that the two sides declare differently. The names of dimensions do not count. */
export function portDifferences(reference: readonly InputPort[], candidate: readonly InputPort[]): string[] {
  const form = ({ type, shape }: InputPort): string =>
    `${type} ${shape.map((size) => (typeof size === 'string' ? '?' : size)).join()}`
  const show = ({ type, shape }: InputPort): string => `${printable(type)} ${showShape(shape)}`
  return reference.flatMap((port) => {
    const other = candidate.find(({ name }) => name === port.name)
    if (!other || form(other) === form(port)) return []
    return `the candidate takes ${printable(port.name)} as ${show(other)}, and the reference as ${show(port)}`
  })
}
