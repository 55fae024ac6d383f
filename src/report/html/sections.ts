import type { Section } from '../../base/view.ts'
import { shownTiles } from '../views.ts'
import { type Content, Html, markup, htmlTable } from './markup.ts'
const PNG = /^data:image\/png;base64,[A-Za-z0-9+/=]{1,400000}$/

export async function drawSection(section: Section): Promise<Content> {
  switch (section.type) {
    case 'tiles':
      return markup`<dl class="tiles">${shownTiles(section).map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`
    case 'table':
      return htmlTable(section.title, section.header, section.rows, section.firstFigure)
    case 'image': {
      const { title, dataUrl } = section
      return (
        PNG.test(dataUrl) &&
        markup`<figure><figcaption>${title}</figcaption><img alt="${title}" src="${new Html(dataUrl)}"></figure>`
      )
    }
    case 'plots':
      return (await import('./plots.ts')).drawPlots(section)
  }
}
