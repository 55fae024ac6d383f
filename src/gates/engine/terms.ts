// What a gate was held to. A suite leaves this in its report, beside its result, for a comparison with a later run.
import { hash } from 'node:crypto'
import { isAbsolute, posix, relative, sep } from 'node:path'
import { approvedAnswers } from '../../backends/approved/digests.ts'
import { type Backend, type BackendIdentity, isBackend } from '../../backends/backend.ts'
import { type Provenance, provenanceOf } from '../../backends/provenance.ts'
import { storedIn } from '../../backends/stored.ts'
import { type CaseTerms, packCases, termValues, type TermValues } from '../../base/terms.ts'
import { hashPath } from '../../formats/file-hash.ts'

export interface GateTerms {
  /** Every option that is neither a model nor a case, with the defaults of its limits. */
  settings: TermValues
  /** By the option that names it. */
  models: Record<string, ModelTerms>
  /** From `packCases`, of the whole gate even in a part. Absent when the gate has none, or failed before it read them. */
  cases?: string | undefined
}

export interface ModelTerms {
  name: string
  /** Absent when it has no `identity()`. Texts among its settings are digests. */
  made_by?: Provenance | undefined
  /** What its outputs depend on, and `made_by` cannot show. */
  unseen?: string[] | undefined
  /** Where its model lies: an `hf:` name, a path from the working directory, or `''` outside that. */
  path?: string | undefined
  /** The names of the files that it takes from another folder than the model's. */
  borrowed?: string[] | undefined
  /** Of `approved()`, from `packCases`: each input, with its answer as the label. */
  approved?: string | undefined
  /** Of `recorded()`: the SHA-256 of its file. */
  recording?: string | undefined
}

/** What a plan knows better than its options say. Any option that it does not mention is kept as it was given. */
export interface OwnTerms {
  /** `undefined` drops an option, as one whose effect shows in `cases`. */
  settings?: object
  cases?: CaseTerms[] | undefined
  /** Models that are plain files. */
  files?: Record<string, string | undefined>
}

/** What a result tells of the same things. It may be an earlier release's, which left no terms. */
export interface HeldTo {
  settings?: object
  /** How much was checked, where `cases` does not say. */
  amounts?: object
  cases?: CaseEnding[]
  /** The candidate gave the very same outputs as the reference. Absent when no case was measured. */
  identical?: boolean | undefined
}

export interface CaseEnding {
  id: string
  /** Absent where the gate's checks say it. */
  ending?: 'held' | 'broke' | 'skipped' | undefined
  /** As far as the result has them. */
  input?: string | undefined
  label?: string | undefined
}

/** They decide no verdict. */
const DROPPED = { timeout: undefined, signal: undefined }

export async function gateTerms(options: object, { settings, cases, files = {} }: OwnTerms = {}): Promise<GateTerms> {
  const models: GateTerms['models'] = {}
  for (const [option, value] of Object.entries(options))
    if (!isBackend(value)) models[option] = await modelTerms(value as Backend)
  for (const [option, path] of Object.entries(files))
    if (path) models[option] = { name: option, made_by: await madeBy({ files: [path] }).catch(() => undefined) }
  const others = Object.entries(options).filter(([option]) => !Object.hasOwn(models, option))
  return {
    settings: termValues({ ...Object.fromEntries(others), ...DROPPED, ...settings }),
    models,
    cases: cases && packCases(cases),
  }
}

/** What cannot be found out is left out, and a comparison says so. The gate has its own errors for it. */
export async function modelTerms(backend: Backend): Promise<ModelTerms> {
  const terms: ModelTerms = { name: backend.name }
  const stored = storedIn(backend)
  try {
    if (stored?.kind === 'approved') return { ...terms, approved: packCases(await approvedAnswers(stored.path)) }
    if (stored) terms.recording = await hashPath(stored.path)
    const identity = await backend.identity?.()
    return identity
      ? { ...terms, made_by: await madeBy(identity), unseen: identity.unseen, ...placesOf(identity) }
      : terms
  } catch {
    return terms
  }
}

function placesOf({ files = [], found }: BackendIdentity): Pick<ModelTerms, 'path' | 'borrowed'> {
  const placed = (file: string): string => (file.startsWith('hf:') ? file : relative('.', file).replaceAll(sep, '/'))
  const [model, ...others] = files.filter((file, at) => at === 0 || !found?.beside?.includes(file)).map(placed)
  if (model === undefined) return {}
  const folderOf = (file: string): string => posix.dirname(file).replace(/(^|\/)onnx$/, '') || '.'
  return {
    path: model.startsWith('../') || isAbsolute(model) ? '' : model,
    borrowed: others.filter((file) => folderOf(file) !== folderOf(model)).map((file) => posix.basename(file)),
  }
}

async function madeBy(identity: BackendIdentity): Promise<Provenance> {
  const provenance = await provenanceOf(identity)
  // Each machine has its own folder for the checkout, and may give a local server any port.
  const portable = (_: string, value: unknown): unknown =>
    typeof value !== 'string'
      ? value
      : isAbsolute(value)
        ? value.replace(process.cwd(), '.')
        : value.replace(/^(https?:\/\/)(localhost|127\.0\.0\.1|\[::1\]):\d+/, '$1localhost')
  return { ...provenance, settings: termValues(JSON.parse(JSON.stringify(provenance.settings), portable) as object) }
}

/** An image or a clip counts by its bytes, wherever its file lies. */
export async function mediaTerm(source: unknown): Promise<unknown> {
  if (ArrayBuffer.isView(source)) return hash('sha256', source as Uint8Array)
  const isPath = typeof source === 'string' && !/^(data|https?):/.test(source)
  return (isPath && (await hashPath(source).catch(() => undefined))) || source
}
