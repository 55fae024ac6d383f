import { execFileSync } from 'node:child_process'

/** The commit that is checked out in a folder. Where Git cannot tell, the one that CI names. */
export function commitAt(folder: string): string | undefined {
  try {
    return execFileSync('git', ['rev-parse', '--verify', 'HEAD'], {
      cwd: folder,
      stdio: 'pipe',
      encoding: 'utf8',
    }).trim()
  } catch {
    return process.env.GITHUB_SHA || process.env.CI_COMMIT_SHA || undefined
  }
}
