import { browserName } from '../../backends/page-device.ts'
import { packValue, unpackValue } from '../../formats/baseline/value.ts'
import { toExactJson } from '../../formats/exact-json.ts'
import type { ModelTerms } from '../../gates/engine/terms.ts'
import type { MadeBy } from '../baseline/options.ts'
import type { BaselinePlace, BaselineStore } from '../baseline/store.ts'
import { nameOfModel } from '../test-models.ts'
import { askNode } from './ask-node.ts'
import type { SentMaker } from './protocol.ts'

export async function openRemoteBaseline({ name, kind }: BaselinePlace): Promise<BaselineStore> {
  const place = { name, kind, browser: browserName() }
  return {
    ...(await askNode('locate', place)),
    async read() {
      const stored = await askNode('read', place)
      return stored && 'kind' in stored ? { ...stored, value: unpackValue(stored) } : stored
    },
    write: async (value, madeBy, maxBytes) => askNode('write', place, packValue(value), await send(madeBy), maxBytes),
    makerChanges: async (then, now) => askNode('makerChanges', place, then, await send(now)),
  }
}

export async function describeRemoteModel(madeBy: MadeBy): Promise<ModelTerms> {
  const [name, sent] = [nameOfModel(madeBy), await send(madeBy)]
  return sent.identity || sent.model ? askNode('describeModel', name, sent) : { name }
}

async function send({ backend, ...stated }: MadeBy): Promise<SentMaker> {
  return { ...stated, identity: toExactJson(await backend?.identity?.()) as SentMaker['identity'] }
}
