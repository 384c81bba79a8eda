// The shapes of the API's replies, as far as the page uses them; openapi.json has them in full.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {Box & {shot: number}} MarkedBox */
/** @typedef {Box & Finding} Region */
/** @typedef {{file: string, page: number, class: string, length: number, breadth: number, tolerated?: boolean}} Finding */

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
 * @property {string} detail
 * @property {string | null} class
 * @property {Record<string, number> | null} memberships
 * @property {Region[]} regions
 * @property {string} unit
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
 * @property {string[]} labels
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
 * @property {string[]} cameras
 * @property {string[]} shifts
 * @property {number} last_result
 * @property {number} open_reviews
 */

/** @typedef {Result & {frame: {file: string, page: number, width: number, height: number} | null}} LivePart */

/**
 * @typedef {object} Trends
 * @property {{time: string, brightness: number | null, typicality: number | null}[]} steps
 * @property {Record<"brightness" | "typicality", [number, number]>} limits
 */

/** @typedef {{accept: number, review: number, reject: number}} FinalRoutes */
/** @typedef {{mean: number, least: number, most: number}} Spread */
/**
 * @typedef {object} Report
 * @property {string} first
 * @property {string} last
 * @property {string[]} products
 * @property {string[]} lots
 * @property {number} parts
 * @property {FinalRoutes} routes
 * @property {{name: string, parts: number}[]} grades
 * @property {{name: string, parts: number}[]} defects
 * @property {number[][]} map
 * @property {{parts: number, escapes: number, at_least: number, at_most: number}} audit
 * @property {{unit?: string, delta_e?: [number, number], side?: [number, number]}} limits
 * @property {number} step_minutes
 * @property {{time: string, routes: FinalRoutes, delta_e: Spread | null, side: Spread | null}[]} steps
 */

/**
 * @typedef {object} TaughtProduct
 * @property {number} id
 * @property {string} name
 * @property {number[] | null} region
 * @property {number | null} pixel_size_mm
 * @property {boolean} backbone
 * @property {string} recipe
 * @property {number} to_collect
 * @property {Record<string, number>} image_counts
 * @property {{id: number, label: string}[]} images
 * @property {{running: boolean, stage: string, share: number, error: string} | null} training
 * @property {{version: number, time: string, by: string}[]} versions
 * @property {{version: number, time: string, by: string, max_escape_rate: number | null}[]} switches
 */

/**
 * @typedef {object} LiveFrame
 * @property {number} number
 * @property {string | null} picture
 * @property {number} width
 * @property {number} height
 * @property {string[]} advice
 * @property {number} brightness
 * @property {number[][]} [outline]
 */

/** @typedef {{events: number, images: number, at_most: number}} Rate */
/**
 * @typedef {object} Threshold
 * @property {number} max_escape_rate
 * @property {string} recommendation
 * @property {Rate} good_accepted
 * @property {Rate} escapes
 * @property {Rate} synthetic_escapes
 */

/** @typedef {{route: string, grade: string}} Verdict */
/**
 * @typedef {object} Comparison
 * @property {string} advice
 * @property {number} new_escapes
 * @property {Record<string, {parts: number, before: number, after: number}>} passed
 * @property {{id: number, part: string, truth: "good" | "defective" | "unreviewed", before: Verdict, after: Verdict}[]} changed
 */

/**
 * @typedef {object} Version
 * @property {number} version
 * @property {string} model
 * @property {number} max_escape_rate
 * @property {Threshold[]} thresholds
 * @property {boolean} [backbone_may_help]
 * @property {Comparison} [comparison]
 * @property {{file: string, why: string}[]} [suspects]
 * @property {string[]} [warnings]
 * @property {string} [text]
 */

export {};
