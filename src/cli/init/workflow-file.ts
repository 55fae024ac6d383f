// The workflow, for this repository's package manager and default branch.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import { type PackageManager, workflowText } from '../workflow.ts'
import { folderWith } from './project.ts'

const LOCKFILES: Record<PackageManager, string> = {
  pnpm: 'pnpm-lock.yaml',
  yarn: 'yarn.lock',
  npm: 'package-lock.json',
}

export function workflowHere(): { text: string; why: string } {
  const root = folderWith('.git')
  if (root && root !== process.cwd())
    throw new GateInputError(
      `model-gates init: GitHub reads workflows only at the top of a repository. Give --workflow in ${showPath(root)}.`,
    )
  const manager = (Object.keys(LOCKFILES) as PackageManager[]).find((name) => existsSync(LOCKFILES[name]))
  if (!manager)
    throw new GateInputError(
      `model-gates init: the workflow installs from a lockfile, and there is none of ${Object.values(LOCKFILES).join(', ')}`,
    )
  const branch = defaultBranch()
  return {
    text: workflowText(manager, branch),
    why: `It installs with ${manager}, and keeps the report of each push to ${branch}`,
  }
}

function defaultBranch(): string {
  const git = (...args: string[]): string => spawnSync('git', args, { encoding: 'utf8' }).stdout?.trim() ?? ''
  const remote = git('symbolic-ref', '--short', 'refs/remotes/origin/HEAD').replace(/^origin\//, '')
  const usual = git('branch', '--format=%(refname:short)', '--list', 'main', 'master').split('\n')[0]
  return remote || usual || git('branch', '--show-current') || 'main'
}
