import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'

export interface HubFile {
  repo: string
  revision: string
  path: string
}

/** Reads `hf:owner/repo/path/to/file`, or `hf:owner/repo@revision/path/to/file`. */
export function parseHubName(name: string): HubFile {
  const [, repo, revision = 'main', path] = /^hf:([\w.-]+\/[\w.-]+)(?:@([\w.-]+))?\/([^\\]+)$/.exec(name) ?? []
  const leavesCache = `${repo}/${revision}/${path}`.split('/').some((part) => /^\.{0,2}$/.test(part))
  if (!repo || !path || leavesCache) {
    throw new GateInputError(`${showPath(name)} does not name a file. Write hf:owner/repo/path/to/file`)
  }
  return { repo, revision, path }
}
