// The shapes of the API's replies, as far as the page uses them; openapi.json has them in full.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {Box & {shot: number}} MarkedBox */
/** @typedef {Box & {class: string, membership: number, tolerated?: boolean}} Region */

/**
 * @typedef {object} Result
 * @property {number} id
 * @property {string} time
 * @property {"inspection" | "review" | "undo"} kind
 * @property {string} product
 * @property {string} lot
 * @property {number} attempt
 * @property {boolean} shadow
 * @property {string} part
 * @property {string} route
 * @property {string} reason
 * @property {string | null} class
 * @property {Record<string, number> | null} memberships
 * @property {Region[]} regions
 * @property {string} model
 * @property {boolean} provisional
 * @property {string | null} [grade]
 * @property {{calibre: string | null} | null} [size]
 * @property {{class: string | null} | null} [shade]
 * @property {string} [reviewer]
 * @property {MarkedBox[]} [boxes]
 */
/** @typedef {{items: Result[], next: number | null}} ResultPage */

/**
 * @typedef {object} Shot
 * @property {string} file
 * @property {string} view
 * @property {number} attempt
 * @property {number} width
 * @property {number} height
 * @property {boolean} heat
 * @property {string} detail
 * @property {number[]} regions Indices into the result's regions.
 */

/**
 * @typedef {object} ExplainedRegion
 * @property {number} region
 * @property {string} class
 * @property {string} summary
 * @property {{class: string, membership: number, file: string, drawn: boolean, picture: string}[]} prototypes
 * @property {{meaning: string, deviation: number, share: number}[]} features
 */

/**
 * @typedef {object} Explanation
 * @property {string} summary
 * @property {{text: string, reasons: string[]}[]} rules
 * @property {ExplainedRegion[]} regions
 * @property {string[]} [measures]
 * @property {{number: number, picture: string} | null} [face]
 */

/**
 * @typedef {object} Evidence
 * @property {Result} result
 * @property {Result | null} review
 * @property {Shot[]} shots
 * @property {Explanation | null} explanation
 * @property {string[]} grades Those of its product.
 */

/** @typedef {{name: string, message: string, latched?: boolean}} Alarm */
/**
 * @typedef {object} Status
 * @property {string} station
 * @property {string} state
 * @property {string} product
 * @property {string} model
 * @property {string} lot
 * @property {boolean} shadow
 * @property {Alarm[]} alarms
 * @property {string[]} classes
 * @property {string[]} grades
 * @property {{name: string, number: number, file: string, model: string}[]} products
 * @property {number} last_result
 * @property {number} open_reviews
 */

/** @typedef {{time: string, routes: Record<string, number>, brightness: number | null, typicality: number | null}} Step */
/**
 * @typedef {object} Trends
 * @property {number} step_minutes
 * @property {Step[]} steps
 * @property {Record<string, number>} classes
 * @property {Record<"brightness" | "typicality", [number, number]>} limits
 */

export {};
