// The GitHub Actions workflow that `init` writes. Its scripts are JavaScript, and take what they need from the event,
// the environment or a file, so no name or message of a user's passes through a shell or an expression.
import { checkValue, is } from '../base/options.ts'
import { DEFAULT_REPORT_DIR } from '../report/report.ts'

export const WORKFLOW_PATH = '.github/workflows/model-gates.yml'

const MANAGERS = {
  npm: { install: 'npm ci', exec: 'npx' },
  pnpm: { install: 'corepack enable && pnpm install --frozen-lockfile', exec: 'pnpm exec' },
  yarn: { install: 'corepack enable && yarn install --frozen-lockfile', exec: 'yarn run' },
}

export type PackageManager = keyof typeof MANAGERS

const ARTIFACT = 'model-gates-report'

const FIND_BASE = String.raw`
const { actions } = github.rest
const { base } = context.payload.pull_request
const { data: own } = await actions.getWorkflowRun({ ...context.repo, run_id: context.runId })
const query = { ...context.repo, workflow_id: own.workflow_id, branch: base.ref, event: 'push', per_page: 30 }
for (const run of (await actions.listWorkflowRuns(query)).data.workflow_runs) {
  // A fork's branch can have the same name, so only a push to this repository counts.
  if (run.event !== 'push' || run.head_branch !== base.ref || run.head_repository?.id !== base.repo.id) continue
  const { data } = await actions.listWorkflowRunArtifacts({ ...context.repo, run_id: run.id, name: '${ARTIFACT}' })
  if (data.artifacts.every(({ expired }) => expired)) continue
  core.setOutput('run', run.id)
  return core.setOutput('commit', run.head_sha)
}
core.notice('No push to the base branch has left a report, so this run is compared with nothing.')`

// A cut within a line could open a code span, and turn a user's text into Markdown.
const COMMENT = String.raw`
const fs = require('node:fs')
const { issues, pulls } = github.rest
const { number, head, base } = context.payload.pull_request
if (head.repo?.id !== base.repo.id)
  return core.notice("A fork's pull request cannot be commented on. Its report is in this run's summary.")
const { data: latest } = await pulls.get({ ...context.repo, pull_number: number })
if (latest.head.sha !== head.sha) return core.notice('The pull request has moved on, so its comment is left alone.')

const { RESULT, BASE_COMMIT, SUMMARY } = process.env
const marker = '<!-- ${ARTIFACT} -->'
const link = [context.serverUrl, context.repo.owner, context.repo.repo, 'actions/runs', context.runId].join('/')
const lines = [marker, (RESULT === 'success' ? 'The job passed' : '❌ **The job failed**') + ' at ' + head.sha + '. [Log and full report](' + link + ').']
if (!BASE_COMMIT) lines.push('No report of the base branch was found. A push to that branch leaves one.')
else if (BASE_COMMIT === base.sha) lines.push('The base is ' + BASE_COMMIT + '.')
else lines.push('The base report is of ' + BASE_COMMIT + ', not of ' + base.sha + ', so some changes may come from other commits.')
let summary = fs.existsSync(SUMMARY) ? fs.readFileSync(SUMMARY, 'utf8') : '**The run left no report, so nothing was checked.**'
// GitHub refuses a comment of over 65,536 characters.
if (summary.length > 60000) {
  summary = summary.slice(0, summary.lastIndexOf('\n', 60000) + 1)
  lines.push('**This comment is cut short.** The full report has the rest.')
}
const body = lines.join('\n') + '\n\n' + summary

const comments = await github.paginate(issues.listComments, { ...context.repo, issue_number: number, per_page: 100 })
const own = comments.find((one) => one.user?.login === 'github-actions[bot]' && one.body?.startsWith(marker))
if (own) await issues.updateComment({ ...context.repo, comment_id: own.id, body })
else await issues.createComment({ ...context.repo, issue_number: number, body })`

const script = (source: string): string => `|${source.replace(/\n(?!\n)/g, `\n${' '.repeat(12)}`)}`
const value = (expression: string): string => `\${{ ${expression} }}`

/** Runs the gates on each pull request and on each push to `branch`, and keeps one comment that compares the two. */
export function workflowText(manager: PackageManager, branch = 'main'): string {
  checkValue('the package manager', manager, is.oneOf(...Object.keys(MANAGERS)))
  checkValue('the branch', branch, is.text)
  const { install, exec } = MANAGERS[manager]
  const onPull = "github.event_name == 'pull_request'"
  return `name: Model gates
on:
  pull_request:
    # A change of the base branch is an edit. Other edits run it too, since a skipped job would count as passed.
    types: [opened, synchronize, reopened, edited]
  # Each push leaves the report with which pull requests to that branch are compared.
  push:
    branches: [${JSON.stringify(branch.replace(/[+!]/g, '\\$&'))}]

permissions: {}

concurrency:
  group: model-gates-${value('github.event.pull_request.number || github.run_id')}
  cancel-in-progress: true

jobs:
  gates:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      actions: read
    outputs:
      base: ${value('steps.base.outputs.commit')}
      report: ${value('steps.report.outputs.artifact-id')}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      # Keeps the files of hf: models. They go by their hashes, so the hub still says which one a name means.
      # Any pull request can read this cache: remove the step if you download a private model.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/hub/*/blobs
          key: model-gates-hub-${value("hashFiles('**/*.test.*', '**/*.spec.*')")}
      - run: ${install}
      # Without a base the gates still run, and the report says that it was compared with nothing.
      - name: Find the base branch's last report
        id: base
        if: ${value(onPull)}
        continue-on-error: true
        uses: actions/github-script@v8
        with:
          script: ${script(FIND_BASE)}
      - if: ${value('steps.base.outputs.run')}
        continue-on-error: true
        uses: actions/download-artifact@v5
        with:
          name: ${ARTIFACT}
          path: ${value('runner.temp')}/base
          run-id: ${value('steps.base.outputs.run')}
          github-token: ${value('github.token')}
      - run: ${exec} vitest run
        env:
          MODEL_GATES_RELEASE: '1'
          MODEL_GATES_BASE: ${value(`${onPull} && format('{0}/base', runner.temp) || ''`)}
      - id: report
        if: ${value('!cancelled()')}
        uses: actions/upload-artifact@v4
        with:
          name: ${ARTIFACT}
          path: ${DEFAULT_REPORT_DIR}/
          overwrite: true

  # The only job that may write runs none of the project's code.
  comment:
    needs: gates
    if: ${value(`!cancelled() && ${onPull}`)}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - if: ${value('needs.gates.outputs.report')}
        continue-on-error: true
        uses: actions/download-artifact@v5
        with:
          name: ${ARTIFACT}
          path: ${value('runner.temp')}/report
      - name: Keep one comment up to date
        uses: actions/github-script@v8
        env:
          RESULT: ${value('needs.gates.result')}
          BASE_COMMIT: ${value('needs.gates.outputs.base')}
          SUMMARY: ${value('runner.temp')}/report/summary.md
        with:
          script: ${script(COMMENT)}
`
}
