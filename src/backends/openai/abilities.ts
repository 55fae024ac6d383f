import { messageOf } from '../../base/errors.ts'
import type { Abilities, OpenContext } from '../backend.ts'
import { servedModels } from '../served-model.ts'
import { chatAbilities } from './chat-abilities.ts'
import { Chat } from './chat.ts'
import { Client, type WhyEnded } from './client.ts'
import { conversationAbilities } from './conversation.ts'
import { discover } from './discover.ts'
import { forcingAbilities } from './forcing.ts'
import type { Offer } from './offer.ts'
import type { OpenAiCompatibleOptions } from './options.ts'
import { Retrieval } from './retrieval.ts'
import { samplerNote, statedSampling } from './sampler.ts'
import { scoringAbilities } from './scoring.ts'
import { statedTokens } from './tokens.ts'

export async function openServer(
  options: OpenAiCompatibleOptions,
  context: OpenContext,
  ending?: WhyEnded,
): Promise<Abilities> {
  const client = new Client(options, context.signal, ending)
  const offer = await discover(client, options, context.signal)
  const { contextSize, vocabulary } = offer
  const abilities = {
    ...(contextSize !== undefined && { contextSize }),
    ...(vocabulary && { tokenize: vocabulary.tokenize }),
    ...(await servedAbilities(client, offer, options, context)),
    close: () => client.close(),
  }
  if (offer.servedModel) servedModels.set(abilities, offer.servedModel)
  return abilities
}

/** No list of models says what a model is for, so each endpoint is tried with one word. */
async function servedAbilities(
  client: Client,
  offer: Offer,
  options: OpenAiCompatibleOptions,
  { truncate }: OpenContext,
): Promise<Abilities> {
  const chat = new Chat(client, offer, options)
  const specialTokens = offer.dialect && (await statedTokens(client, options.model, offer.props))
  const outputSettings = await statedSampling(offer, options.extraBody)
  const choosing = chatAbilities(client, chat, offer)
  const scoresPrompts =
    (offer.dialect === 'vllm' || offer.dialect === 'sglang') && (options.serves ?? 'chat') === 'chat'
  const forcing = await (scoresPrompts ? scoringAbilities : forcingAbilities)(client, offer, options)
  const chatting: Abilities = {
    ...choosing,
    ...conversationAbilities(client, offer, options),
    ...forcing,
    abilityNotes: { ...choosing.abilityNotes, ...forcing.abilityNotes },
    ...(specialTokens && { specialTokens }),
    ...(outputSettings && { outputSettings }),
  }
  const sampler = offer.whole && samplerNote(offer.settings, options.extraBody)
  if (sampler) chatting.abilityNotes = { ...chatting.abilityNotes, classify: sampler, topTokens: sampler }
  const retrieval = new Retrieval(client, offer, options, truncate === true)
  if (options.serves === 'chat') return chatting
  if (options.serves === 'rerank') return retrieval.ranking()
  if (options.serves === 'embeddings') return { ...(await retrieval.embedding()), ...retrieval.shownTokens() }

  const refusals: Record<string, string> = {}
  const lacking =
    (ability: string) =>
    (error: unknown): undefined =>
      void (refusals[ability] = messageOf(error))
  const ranking = await retrieval.ranking().catch(lacking('rank'))
  // A llama-server that reranks also answers for embeddings, with vectors that mean nothing.
  const embedding = ranking && offer.whole ? undefined : await retrieval.embedding().catch(lacking('embed'))
  if (!ranking && !embedding) return { ...chatting, abilityNotes: { ...chatting.abilityNotes, ...refusals } }
  const chats = await chat.greet().catch(() => undefined)
  return {
    ...(chats ? chatting : embedding && retrieval.shownTokens()),
    ...embedding,
    ...ranking,
    abilityNotes: { ...(chats && chatting.abilityNotes), ...embedding?.abilityNotes, ...ranking?.abilityNotes },
  }
}
