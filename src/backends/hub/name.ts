import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'

export interface HubFile {
  repo: string
  revision: string
  path: string
}

/** A pattern for what follows `@`. Only the hub's own refs hold a bare slash: a branch writes it as `%2F`. */
export const REVISION = String.raw`refs/(?:pr/\d+|convert/[\w.-]+)|(?:[\w.-]|%2[Ff])+`
/** `owner/repo`, perhaps with `hf:` and a revision. */
export const REPOSITORY = new RegExp(String.raw`^(hf:)?\w[\w.-]*/\w[\w.-]*(@(${REVISION}))?$`)
const FILE = new RegExp(String.raw`^hf:([\w.-]+/[\w.-]+)(?:@(${REVISION}))?/([^\\]+)$`)

/** Reads `hf:owner/repo/path/to/file`, or `hf:owner/repo@revision/path/to/file`. */
export function parseHubName(name: string): HubFile {
  const [, repo, written = 'main', path] = FILE.exec(name) ?? []
  const revision = decodeURIComponent(written)
  const leavesCache = `${repo}/${revision}/${path}`.split('/').some((part) => /^\.{0,2}$/.test(part))
  if (!repo || !path || leavesCache) {
    throw new GateInputError(`${showPath(name)} does not name a file. Write hf:owner/repo/path/to/file`)
  }
  return { repo, revision, path }
}
