import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { compileFunction } from 'node:vm'
import { describe, expect, test } from 'vitest'
import { workflowText } from '../../../src/cli/workflow.ts'
import { scratch } from '../../support/project.ts'

const TEXT = workflowText('npm')
const [FIND_BASE, COMMENT] = Array.from(TEXT.matchAll(/script: \|\n((?: {12}.*\n|\n)+)/g), ([, source]) => source)

test('actionlint and shellcheck pass it, for each package manager and an odd branch', ({ skip }) => {
  const lint = (input: string) => spawnSync('actionlint', ['-'], { input, encoding: 'utf8' })
  skip(Boolean(lint(TEXT).error), 'it needs actionlint, which .ci/install provides')
  for (const text of [TEXT, workflowText('pnpm', `rel'ease/"1+2`), workflowText('yarn', 'true')])
    expect(lint(text)).toMatchObject({ status: 0, stdout: '' })
  expect(lint(TEXT.replace('npm ci', () => 'npm ci $HOME/x')).stdout).toContain('shellcheck')
})

test('no expression reaches a script or a shell, and only the job that runs no code of the project may write', () => {
  const commands = TEXT.match(/(?<=- run: ).*/g)!
  expect(commands).toEqual(['npm ci', 'npx vitest run'])
  expect(FIND_BASE + COMMENT).not.toContain('${{')
  const [gates, comment] = TEXT.split(/^ {2}comment:$/m)
  expect(gates).not.toMatch(/: write|pull_request_target/)
  expect(comment).not.toMatch(/checkout|run: /)
  expect(() => workflowText('bun' as never)).toThrow('the package manager')
})

test('a retargeted pull request runs the gates, and the cache holds no name of a revision and no token', () => {
  expect(TEXT).toContain('types: [opened, synchronize, reopened, edited]')
  // A required job that is skipped counts as passed.
  expect(TEXT.split(/^ {2}comment:$/m)[0]).not.toMatch(/^ {4}if:/m)
  expect(TEXT.match(/path: .*huggingface.*/g)).toEqual(['path: ~/.cache/huggingface/hub/*/blobs'])
})

/** A repository behind the parts of GitHub's API that the scripts use. It does not filter runs, as a real one may not. */
function repository({
  runs = [] as any[],
  comments = [] as any[],
  headRepo = { id: 1 } as object | null,
  latest = 'head',
} = {}) {
  const [outputs, notices]: [Record<string, unknown>, string[]] = [{}, []]
  const route = (answer: (query: any) => unknown) => async (query: any) => {
    expect(query).toMatchObject({ owner: 'owner', repo: 'repo' })
    return { data: answer(query) }
  }
  const accepted = (body: string) => {
    if (body.length > 65_536) throw new Error('Body is too long')
    return body
  }
  const rest = {
    actions: {
      getWorkflowRun: route(({ run_id }) => ({ workflow_id: run_id === 100 ? 7 : 0 })),
      listWorkflowRuns: route(({ workflow_id }) => ({ workflow_runs: workflow_id === 7 ? runs : [] })),
      listWorkflowRunArtifacts: route(({ run_id, name }) => ({
        artifacts: runs.find(({ id }) => id === run_id).artifacts.filter((one) => one.name === name),
      })),
    },
    pulls: { get: route(() => ({ head: { sha: latest } })) },
    issues: {
      listComments: route(({ page = 1, per_page }) => comments.slice((page - 1) * per_page, page * per_page)),
      createComment: route(({ body }) =>
        comments.push({ id: comments.length, user: { login: 'github-actions[bot]' }, body: accepted(body) }),
      ),
      updateComment: route(({ comment_id, body }) => (comments[comment_id].body = accepted(body))),
    },
  }
  async function paginate(list: (query: object) => Promise<{ data: any }>, query: object, page = 1) {
    const { data } = await list({ ...query, page })
    return data.length > 0 ? [...data, ...(await paginate(list, query, page + 1))] : []
  }
  const pull_request = {
    number: 5,
    head: { sha: 'head', repo: headRepo },
    base: { ref: 'main', sha: 'tip', repo: { id: 1 } },
  }
  const context = {
    repo: { owner: 'owner', repo: 'repo' },
    runId: 100,
    serverUrl: 'https://host.invalid',
    payload: { pull_request },
  }
  const core = { setOutput: (name, value) => (outputs[name] = value), notice: (text) => notices.push(text) }
  const run = (source: string, env = {}) =>
    compileFunction(`return (async () => {${source}})()`, ['github', 'context', 'core', 'require', 'process'])(
      { rest, paginate },
      context,
      core,
      createRequire(import.meta.url),
      { env },
    )
  return { run, outputs, notices, comments }
}

describe('finding the base', () => {
  const artifacts = [{ name: 'model-gates-report', expired: false }]
  const push = { event: 'push', head_branch: 'main', head_repository: { id: 1 }, artifacts }
  const unfit = [
    { ...push, event: 'pull_request', head_repository: { id: 2 } },
    { ...push, event: 'pull_request' },
    { ...push, head_repository: null },
    { ...push, head_branch: 'other' },
    { ...push, artifacts: [] },
    { ...push, artifacts: [{ name: 'coverage', expired: false }] },
    { ...push, artifacts: [{ ...artifacts[0], expired: true }] },
  ]
  const numbered = (runs: object[]) => runs.map((run, id) => ({ ...run, id, head_sha: `sha${id}` }))

  test("takes the last push that left a report, red or green, and never a fork's branch of the same name", async () => {
    const { run, outputs } = repository({ runs: numbered([...unfit, { ...push, conclusion: 'failure' }, push]) })
    await run(FIND_BASE)
    expect(outputs).toEqual({ run: 7, commit: 'sha7' })
  })

  test('says so when there is none', async () => {
    const { run, outputs, notices } = repository({ runs: numbered(unfit) })
    await run(FIND_BASE)
    expect([outputs, notices]).toEqual([{}, [expect.stringContaining('compared with nothing')]])
  })
})

describe('the comment', () => {
  const env = (summary: string | undefined, more = {}) => ({
    SUMMARY: join(scratch(summary === undefined ? {} : { 'summary.md': summary }), 'summary.md'),
    RESULT: 'success',
    BASE_COMMIT: 'tip',
    ...more,
  })

  test("is made once and then updated, on red too, and nobody else's is touched", async () => {
    const others = Array.from({ length: 150 }, (_, id) => ({
      id,
      user: { login: id === 0 ? 'github-actions[bot]' : 'someone' },
      body: id === 0 ? 'coverage' : '<!-- model-gates-report -->',
    }))
    const { run, comments } = repository({ comments: structuredClone(others) })
    await run(COMMENT, env('green'))
    expect(comments[150].body).toMatch(/The job passed at head.*\nThe base is tip.\n\ngreen$/)
    const hostile = '`$(touch x)` ${{ secrets.X }} "\\ ${process.exit()}'
    await run(COMMENT, env(hostile, { RESULT: 'failure', BASE_COMMIT: 'older' }))
    expect(comments.slice(0, -1)).toEqual(others)
    expect(comments[150].body).toMatch(/The job failed.*\nThe base report is of older, not of tip/)
    expect(comments[150].body.endsWith(hostile)).toBe(true)
  })

  test('says when there is no base and no report', async () => {
    const { run, comments } = repository()
    await run(COMMENT, env(undefined, { RESULT: 'failure', BASE_COMMIT: '' }))
    expect(comments[0].body).toMatch(/No report of the base branch[^]*nothing was checked/)
  })

  test('is cut at the end of a line', async () => {
    const { run, comments } = repository()
    await run(COMMENT, env('- `@someone, in code`\n'.repeat(9000)))
    expect(comments[0].body).toMatch(/cut short[^]*code`\n$/)
  })

  test.each([
    [{ headRepo: { id: 2 } }, 'fork'],
    [{ headRepo: null }, 'fork'],
    [{ latest: 'newer' }, 'moved on'],
  ])('is left alone for %j', async (state, why) => {
    const { run, comments, notices } = repository(state)
    await run(COMMENT, env('green'))
    expect([comments, notices]).toEqual([[], [expect.stringContaining(why)]])
  })
})
