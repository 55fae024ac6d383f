import { GateInputError } from './errors.ts'

/** Stands, in a page, for a function that needs Node. It can be imported, and says what to do when it is called. */
export function nodeOnly(name: string, instead: string): () => never {
  return () => {
    throw new GateInputError(`${name} needs Node, and this is a browser. ${instead}`)
  }
}
