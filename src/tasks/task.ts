import type { Abilities, Awaitable } from '../backends/backend.ts'
import type { Rule } from '../base/options.ts'
import type { Holds } from '../formats/cases/case.ts'
import type { Case, ReadOwn } from '../formats/manifest.ts'
import type { Flaw } from '../kinds/flaw.ts'
import type { Compared, Kind, Measure, Side } from '../kinds/kind.ts'

/** How a backend turns a case into an output of one kind. */
export type Task = CallTask | StreamTask

interface TaskBase<One extends Case, Value, Options> {
  kind: Kind<Value>
  needs: (keyof Abilities)[]
  /** The options of the gate that only this task takes. */
  options?: Record<string, Rule>
  /** The keys in a backend's `abilityNotes` that concern it, beyond the abilities that it needs. */
  notedAs?: string[]
  /** The task that takes its place in a gate with `queries`. Those come before the cases, and every shard runs them all. */
  withQueries?: Task
  /** What it adds to the limits, for the kind to read and measure by. */
  reading?(options: Options): object
  /**
   * What a case's `state` is. Default: any JSON value. `text` is a string, `image` an `Image`, `audio` an absolute path,
   * `ranking` a `RankInput`, `chat` a request, and `tensors` an object of tensors by name.
   */
  holds?: Holds
  /** With this, a gate needs no `cases`. Its `options` say how they are made, and are refused beside `cases`. */
  makeCases?(reference: Abilities, options: Options): Promise<One[]>
  survey?: Survey<One, Value>
  /** An output without what came from its case or the other side, to tell whether two inputs got the same one. */
  bare?(value: Value): unknown
  /** Checks the members of a case's row that are this task's own. */
  readCase?: ReadOwn<Omit<One, keyof Case>>
}

/** One call gives a case's output. The gate warms each side up, times the calls and lets the sides take turns. */
export interface CallTask<One extends Case = Case, Input = unknown, Value = unknown, Options = object> extends TaskBase<
  One,
  Value,
  Options
> {
  /** A new one each time, so that neither side can change what the other sees. It may throw `Skip`. */
  input(one: One, options: Options): Input
  /** The abilities that this input needs, beyond `needs`, and what in it needs them. */
  alsoNeeds?(input: Input): { ability: keyof Abilities; because: string } | undefined
  /** What in the two sides' `outputSettings` fails every case. It follows "the candidate", which is then not called. */
  otherOutputs?(sides: BySide<Abilities>): string | undefined
  /** Work on the input that is timed apart. */
  prepare?(model: Abilities, input: Input): unknown
  call(model: Abilities, input: Input): unknown
  /** The model's `inputTokens` for it, if it has that ability. With this, the gate takes `truncate` and `sameTokens`. */
  tokens?(model: Abilities, input: Input): unknown
  /** It must copy, since a backend may write its next answer into the same buffer. Default: a copy of the kind's reading. */
  read?(raw: unknown, one: One, options: Options): Value | Flaw
  /** For `batchSize`. It gives an array of what `call` would. */
  batch?: { needs: keyof Abilities; call(model: Abilities, inputs: Input[]): unknown }
  /** Where each option is its own yes or no: those that are chosen, to hold against a list of expected ones. */
  allChosen?(value: Value, options: Options): string[] | undefined
  /** What an output chooses, to hold against a case's `expected`. A candidate's comes with the reference's. */
  choiceOf?(value: Value, reference?: Value): string
}

/** A case gives many outputs, which are compared as they arrive and then dropped. */
export interface StreamTask<One extends Case = Case, Value = unknown, Options = object> extends TaskBase<
  One,
  Value,
  Options
> {
  /** What a case is called, and each of its outputs. */
  noun: string
  unit: 'position' | 'case'
  /** The test that fails on a `mismatch`, and other names for the kind's tests. */
  sameInput: { check: string; passed: string; advice?: string }
  checkNames?: Record<string, string>
  /** Where the open sides decide how it measures: by which method, and what that does to the limits. `own` are the user's. */
  settle?(sides: BySide<Abilities>, options: Options, own: object): { method: string; limits: object }
  /** It may throw `Skip`. */
  pairs(
    one: One,
    sides: Sides,
    options: Options,
  ): AsyncIterable<Pair<Value> | Mismatch | Unshown | Note | (Flaw & { id: string })>
}

/** What shows only in the reference's outputs taken together. It is a check of its own. */
export interface Survey<One = Case, Value = unknown, Seen = unknown> {
  check: string
  /** What it keeps of a case. It is plain JSON, so that parts can be joined. */
  see(one: One, reference: Value, sides: BySide<Abilities>): Seen
  /** Each is given at least one case. */
  judge(cases: SurveyedCase<Seen>[]): { pass: boolean; message: string }
  findings(cases: SurveyedCase<Seen>[]): { figures: object; notes: string[] }
}

export interface SurveyedCase<Seen = unknown> {
  id: string
  seen: Seen
  measures: Compared[]
}

/** Both sides' outputs for a case, or for one place in it. */
export interface Pair<Value = unknown> {
  id: string
  reference: Value | Flaw
  candidate: Value | Flaw
  /** Puts a measure in the user's terms, as with a token's spelling for its id. */
  name?(measure: Measure): Promise<Measure>
}

/** The two sides read the input differently. The text follows "the candidate". */
export interface Mismatch {
  mismatch: string
  /** It lies in the two sides' settings, and not in this case. The text is then a whole message. */
  inSettings?: true
}

/** A side cannot show how it read the input. */
export interface Unshown {
  unshown: true
}

/** What the result must say that it left out. One that many cases give stands once. */
export interface Note {
  note: string
}

export type BySide<T> = Record<Side, T>

export interface Sides extends BySide<Abilities> {
  /** Calls one side. Its error gains the side and `id`; a reference's becomes misuse, and "too long" a `Skip`. */
  call<T>(side: Side, id: string, call: () => Awaitable<T>): Promise<T>
  /** They were opened to cut a long input. */
  truncate: boolean
  /** Says how far it is, and throws when the run was stopped. */
  step(progress: string): void
  /** Lets a time-out or a signal be noticed between synchronous calls, and throws on it. `call` does this itself. */
  pause(): Promise<void>
}

export const nounOf = (task: Task): string => ('noun' in task ? task.noun : 'case')

/** Ends one case, and not the gate. */
export class Skip extends Error {
  /** The side that refused it: the reference, where both do. */
  by: Side | undefined
  /** Of a stream's case: how many outputs that leaves uncompared. */
  outputs: number | undefined
  /** Of a case that only the candidate refused: how its tokens differ from the reference's. */
  fed: { mismatch?: string; otherVocabulary?: true } | undefined

  constructor(reason: string, { by, outputs }: Partial<Pick<Skip, 'by' | 'outputs'>> = {}) {
    super(reason)
    this.by = by
    this.outputs = outputs
  }
}
