import { hasImages } from '../formats/manifest.ts'
import type { Image } from './answers.ts'

/** A state of exactly `{ text, images }` is split, so that an image never becomes text. Any other is left whole. */
export function splitState(state: unknown): { state: unknown; images?: Image[] } {
  if (hasImages(state)) {
    return { state: state.text, images: state.images as Image[] }
  }
  return { state }
}

/** What a model reads of a state: the text itself, or else its JSON. */
export function stateText(state: unknown): string {
  return typeof state === 'string' ? state : JSON.stringify(state)
}
