// A page's only way to a file. It gets the baselines of a test file of its own project, under the run's own rules.
import { isAbsolute, relative, sep } from 'node:path'
import type { BrowserCommandContext, TestProject } from 'vitest/node'
import type { BackendIdentity } from '../backends/backend.ts'
import { GateInputError } from '../base/errors.ts'
import { checkValue, is } from '../base/options.ts'
import { packValue, unpackValue } from '../formats/baseline/value.ts'
import { fromExactJson } from '../formats/exact-json.ts'
import { showPath } from '../formats/files.ts'
import { decodeOwnPng } from '../formats/image/png.ts'
import { readPixels } from '../formats/image/read-pixels.ts'
import { isFlaw } from '../kinds/flaw.ts'
import { openBaselineFile } from '../matchers/baseline/file-store.ts'
import { describeModel } from '../matchers/baseline/made-by.ts'
import type { MadeBy } from '../matchers/baseline/options.ts'
import type { BaselineStore } from '../matchers/baseline/store.ts'
import type { PageRequests, SentMaker, SentPlace } from '../matchers/browser/protocol.ts'
import { sourceWithGates } from '../matchers/names.ts'

type NodeAnswers = {
  [Name in keyof PageRequests]: (...args: Parameters<PageRequests[Name]>) => Promise<ReturnType<PageRequests[Name]>>
}

export async function answerPage(
  { project, testPath }: Pick<BrowserCommandContext, 'project' | 'testPath'>,
  request: keyof PageRequests,
  args: string,
): Promise<string | undefined> {
  const answers = answersFor(project, testPath ?? '')
  checkValue('modelGates: the request of a page', request, is.oneOf(...Object.keys(answers)))
  return JSON.stringify(await Reflect.apply(answers[request], undefined, JSON.parse(args) as unknown[]))
}

function answersFor(project: TestProject, testFile: string): NodeAnswers {
  const isOwn = project.vitest.state.getFiles([testFile]).some(({ projectName = '' }) => projectName === project.name)
  const open = ({ name, kind, browser }: SentPlace): Promise<BaselineStore> => {
    if (!isOwn) throw new GateInputError(`${showPath(testFile)} is no test file of this run, so it has no baselines`)
    return openBaselineFile({ testFile, name, kind }, browser)
  }
  return {
    namesGates: async () => isOwn && sourceWithGates(testFile) !== '',
    async locate(place) {
      const { file, shownPath } = await open(place)
      return { file, shownPath }
    },
    async read(place) {
      const stored = await (await open(place)).read()
      if (!stored || 'damage' in stored) return stored
      if (place.kind !== 'image') return { ...stored, ...packValue(stored.value) }
      // A canvas would round the colour of a translucent pixel.
      const pixels = decodeOwnPng(stored.value as Buffer) ?? (await readPixels(stored.value))
      return isFlaw(pixels) ? { damage: `the image ${pixels.flaw}` } : { ...stored, ...packValue(pixels) }
    },
    async write(place, value, madeBy, maxBytes) {
      const store = await open(place)
      const refusal = whyReadOnly(project)
      if (refusal) throw new GateInputError(`${store.shownPath} was not written: ${refusal}`)
      await store.write(unpackValue(value), received(project, madeBy), maxBytes)
    },
    makerChanges: async (place, then, now) => (await open(place)).makerChanges(then, received(project, now)),
    describeModel: async (name, madeBy) => describeModel(received(project, madeBy), name),
  }
}

function whyReadOnly({ config, vitest }: TestProject): string | undefined {
  if (vitest.snapshot.options.updateSnapshot === 'none') return 'this run writes no baselines. Run it with -u.'
  // Vitest 4 has a server for the browser, and Vitest 5 has the project's own.
  const servers = [vitest.config.api, config.browser.api ?? config.api]
  return servers.some((api) => api?.allowWrite === false)
    ? "Vitest's api.allowWrite is off, as it is when its server is open to the network."
    : undefined
}

function received(project: TestProject, { identity: sent, ...stated }: SentMaker): MadeBy {
  const identity = (fromExactJson(sent) ?? {}) as BackendIdentity
  const { root } = project.vitest.config
  for (const file of [stated.model ?? [], identity.files ?? []].flat()) {
    const way = relative(root, file)
    if (file.startsWith('hf:') || !(isAbsolute(way) || way.split(sep)[0] === '..')) continue
    throw new GateInputError(
      `toMatchModelBaseline: madeBy names ${showPath(file)}. In a browser test, a model must be an hf: name, or lie within Vitest's root.`,
    )
  }
  return { ...stated, backend: { name: 'in a page', open: () => ({}), identity: () => identity } }
}
