import type { Rule } from '../base/options.ts'

/** One flag. `value` is its placeholder in the help; a flag without one is a switch. */
export interface Flag {
  help: string
  value?: string
  /** `number` and `numbers` (comma-separated) are parsed, and `list` is split at commas. Default: text. */
  as?: 'number' | 'numbers' | 'list'
  rule?: Rule
  required?: true
}

type ValueOf<F extends Flag> = F extends { as: 'number' }
  ? number
  : F extends { as: 'numbers' }
    ? number[]
    : F extends { as: 'list' }
      ? string[]
      : F extends { value: string }
        ? string
        : boolean

/** A flag that was not given is `undefined`, so that a command can refuse one that its backend cannot honour. */
export type FlagValues<Flags extends Record<string, Flag>> = {
  [Name in keyof Flags]: ValueOf<Flags[Name]> | (Flags[Name] extends { required: true } ? never : undefined)
}

export interface CommandResult {
  /** False makes the exit code 1. */
  pass: boolean
  /** The whole result, for `--out`. */
  json: object
  /** What standard output gets when piped or with `--json`, where that is less than `json`. */
  shortJson?: object
  /** What standard output gets on a terminal. */
  summary: string
  /** Lines of `summary` that must not be missed. They go to standard error when the JSON takes its place. */
  warnings?: string[]
  /** Why it failed, for standard error. */
  failure?: string
}

export interface Command<Flags extends Record<string, Flag> = Record<string, Flag>> {
  /** `--out`, `--output`, `--json` and `--help` are added to these. */
  flags: Flags
  /** The placeholder for arguments that are not flags, where the command takes any. */
  positionals?: string
  /** `outputs` are the files to which the JSON result will go. */
  run(
    flags: FlagValues<Flags>,
    context: { positionals: string[]; signal: AbortSignal; outputs: string[] },
  ): Promise<CommandResult>
}

export function defineCommand<const Flags extends Record<string, Flag>>(command: Command<Flags>): Command<Flags> {
  return command
}

export function numberFlag(value: string, rule: Rule, help: string): Flag & { value: string; as: 'number' } {
  return { value, as: 'number', rule, help }
}
