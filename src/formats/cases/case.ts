import { isRecord } from '../../base/errors.ts'

export interface Case {
  /** `suite/index`. */
  id: string
  suite: string
  index: number | string
  state: unknown
  /** The files that its state is, as the row names them. */
  files?: string[]
  /** What the right output would choose. Several keys are joined by " + ". */
  expected?: string
  /** Where `expected` was a list, or a name that several options share: every key that is right. */
  rightKeys?: string[]
  /** `expected` was a list, all of which a multi-label model must choose. */
  multiLabel?: true
  /** Only in a search: which side of it the text is on. */
  role?: 'query' | 'document'
}

/** What a case's `state` is, where it is not just any JSON value. */
export type Holds = 'text' | 'image' | 'audio' | 'ranking' | 'tensors' | 'chat'

/** A state of exactly `{ text, images }`. */
export function hasImages(state: unknown): state is { text: unknown; images: unknown[] } {
  return isRecord(state) && Object.keys(state).length === 2 && 'text' in state && Array.isArray(state.images)
}

/** Any other state that holds an image, which a backend would get as JSON. */
export function hasLooseImage(state: unknown): boolean {
  return isRecord(state) && !hasImages(state) && !(isEmpty(state.images) && isEmpty(state.image))
}

export const LOOSE_IMAGE =
  'has an image in its state that would be sent as JSON, to a model that can see. Put it in images, beside the state'

/** A source's rows, before any field has a meaning. */
export interface CaseRows {
  /** What messages call the source. */
  name: string
  rows: unknown[]
  /** Such as "cases.csv row 3". */
  place(at: number): string
  /** Where a relative path starts. CaseRows given in code have none. */
  folder?: string
  /** Every value is text, so a list is spelled out, and a number cannot be told from a name. */
  untyped?: true
  /** By field: the names that the source itself gives to its class numbers. */
  classNames?: Record<string, string[]>
  notes: string[]
}

/** An empty cell, in any of the ways that a table's export writes one. */
export const isBlank = (value: unknown): boolean =>
  value == null || Number.isNaN(value) || (typeof value === 'string' && value.trim() === '')

/** Blank, or a list of nothing, also as a sheet spells it. */
export const isEmpty = (value: unknown): boolean =>
  isBlank(value) || value === '[]' || (Array.isArray(value) && value.length === 0)
