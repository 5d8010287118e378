// Presents the host's functions to a script as the interface in adapter.d.ts, and keeps the script's
// objects for the host, which refers to them by number.

/**
 * @typedef {new () => BehaviorTreeNodeAdapter} AdapterClass
 * @typedef {{ default?: unknown, __lookUp: (name: string) => unknown }} Exports
 * @typedef {{ name: string, attributes: NodeAttributes, children: Outline[] }} Outline
 * @typedef {{ adapter: BehaviorTreeNodeAdapter, check: CheckFunction, node: ScriptNode, tree: any }} Run
 * @typedef {{ node: ScriptNode, event: unknown, written: string | undefined }} Checking
 * @typedef {(instance: number, given: unknown[]) => any} HostFunction
 * @typedef {Record<string, HostFunction>} HostFunctions
 */

const STATUSES = new Map(['running', 'success', 'failure'].map((status, index) => [status, index]));

/**
 * As a base class, it puts the fields of its subclass on `object`.
 * @type {new (object: object) => object}
 */
const Onto = /** @type {any} */ (
    function (/** @type {object} */ object) {
        return object;
    }
);

/** Marks an object as one entity's, wherever the script takes it, by the id of that entity's instance. */
class Owned extends Onto {
    /** @type {WeakMap<object, number>} For objects that can take no field. An entry costs far more than one. */
    static #sealed = new WeakMap();
    #instance;

    /**
     * @param {object} object
     * @param {number} instance
     */
    constructor(object, instance) {
        super(object);
        this.#instance = instance;
    }

    /**
     * @param {object} object
     * @param {number} instance
     * @returns {number} The same id.
     */
    static mark(object, instance) {
        if (Object.isExtensible(object)) {
            new Owned(object, instance);
        } else {
            Owned.#sealed.set(object, instance);
        }
        return instance;
    }

    /**
     * @param {object} object
     * @returns {number} Zero if it has no mark. The host refuses such calls.
     */
    static instanceOf(object) {
        return #instance in object ? object.#instance : (Owned.#sealed.get(object) ?? 0);
    }
}

/**
 * Defines a property that is computed for each object that inherits it, until that object sets its own.
 * @param {object} prototype
 * @param {string} name
 * @param {(this: object) => unknown} get
 * @returns {void}
 */
function inherit(prototype, name, get) {
    Object.defineProperty(prototype, name, {
        configurable: true,
        get,
        set(value) {
            Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
        },
    });
}

/**
 * What the host is to read in place of an object that may keep its data elsewhere than in its own fields.
 * @param {object} object
 * @returns {unknown}
 */
function contents(object) {
    if (object instanceof Map) {
        if ([...object.keys()].some((key) => !['string', 'number', 'bigint', 'boolean'].includes(typeof key))) {
            throw new TypeError('a Map for the host needs strings, numbers or booleans as its keys');
        }
        const fields = Object.fromEntries(object);
        if (Object.keys(fields).length < object.size) {
            throw new TypeError('a Map for the host has two keys that are the same as text');
        }
        return fields;
    }
    if (object instanceof Set || (ArrayBuffer.isView(object) && Symbol.iterator in object)) {
        return [.../** @type {Iterable<unknown>} */ (object)];
    }
    const kind = Object.prototype.toString.call(object).slice('[object '.length, -1);
    if (kind !== 'String' && Object.keys(object).length > 0) {
        return object;
    }
    if (object instanceof Date) {
        return object.toISOString();
    }
    if ('toJSON' in object && typeof object.toJSON === 'function') {
        return object.toJSON();
    }
    if (kind !== 'Object') {
        throw new TypeError(`an object of type ${kind} cannot be passed to the host`);
    }
    return object;
}

/** @implements {TreeNode} */
class ScriptNode {
    #outline;
    #parent;
    #index;
    /** @type {ScriptNode[] | undefined} */
    #children;

    /**
     * @param {Outline} outline
     * @param {ScriptNode} [parent]
     * @param {number} [index]
     */
    constructor(outline, parent, index = 0) {
        this.#outline = outline;
        this.#parent = parent;
        this.#index = index;
    }

    /** @returns {string} */
    getName() {
        return this.#outline.name;
    }

    /** @returns {NodeAttributes} */
    getAttributes() {
        return { ...this.#outline.attributes };
    }

    /** @returns {TreeNode[]} */
    getChildren() {
        this.#children ??= this.#outline.children.map((child, index) => new ScriptNode(child, this, index));
        return [...this.#children];
    }

    /**
     * @param {unknown} child
     * @returns {number}
     */
    indexOf(child) {
        if (child instanceof ScriptNode && child.#parent === this) {
            return child.#index;
        }
        const given = child instanceof ScriptNode ? `\`${child.getName()}\`` : show(child);
        throw new TypeError(`${given} is not a child of this node, which has ${this.#outline.children.length}`);
    }
}

/**
 * Stands in for what JSON would refuse, or write as `null` or `{}`.
 * @param {string} _key
 * @param {unknown} value
 * @returns {unknown}
 */
function showWithin(_key, value) {
    if (value instanceof Map || value instanceof Set) {
        return [...value];
    }
    return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function show(value) {
    if (typeof value === 'function' || value instanceof Promise) {
        return typeof value === 'function' ? 'a function' : 'a promise';
    }
    try {
        const isText = value instanceof Error || typeof value === 'number' || typeof value === 'bigint';
        return isText ? String(value) : (JSON.stringify(value, showWithin) ?? String(value));
    } catch {
        return String(value);
    }
}

/**
 * The text of an event that a script could change in place.
 * @param {unknown} event
 * @returns {string | undefined}
 */
function snapshot(event) {
    if (typeof event !== 'object') {
        return undefined;
    }
    return JSON.stringify(event, showWithin);
}

/**
 * The default export, or else the class named `Script`, or else the only class with `onCheck`.
 * @param {Exports} exports
 * @param {string} source
 * @returns {AdapterClass}
 */
function findClass(exports, source) {
    /** @type {(name: string) => unknown} */
    const lookUp = (name) => {
        try {
            return exports.__lookUp(name);
        } catch {
            // The word may come from a comment or a string.
            return undefined;
        }
    };
    /** @type {(found: unknown) => found is AdapterClass} */
    const isAdapter = (found) =>
        typeof found === 'function' &&
        found.prototype !== undefined &&
        ('onCheck' in found.prototype || /\bonCheck\s*=/.test(String(found)));

    const preferred = [exports.default, lookUp('Script')].find(isAdapter);
    if (preferred) {
        return preferred;
    }
    const names = Array.from(source.matchAll(/\bclass(?=\s+([\p{ID_Continue}$]+))/gu), (match) => match[1]);
    const classes = [...new Set(names.map(lookUp).filter(isAdapter))];
    if (classes.length === 0) {
        throw new TypeError('the file has no class with an onCheck() method');
    }
    if (classes.length > 1) {
        const list = classes.map((found) => found.name).join(', ');
        throw new TypeError(`several classes have onCheck() (${list}): mark one with \`export default\``);
    }
    return classes[0];
}

/**
 * @param {(text: string) => void} write
 * @returns {void}
 */
export function addConsole(write) {
    /** @type {(...values: unknown[]) => void} */
    const log = (...values) =>
        write(values.map((value) => (typeof value === 'string' ? value : show(value))).join(' '));
    globalThis.console = { log, info: log, warn: log, error: log, debug: log };
}

/**
 * @param {Exports} exports
 * @param {string} source
 * @param {HostFunctions} entity
 * @param {HostFunctions} blackboard
 * @param {HostFunctions} host
 * @returns {object} What the host calls.
 */
export function connect(exports, source, entity, blackboard, host) {
    const Adapter = findClass(exports, source);

    /** @type {Map<number, BehaviorTreeNodeAdapter>} */
    const instances = new Map();
    /** @type {Map<number, object>} What `this.entity` is, for the instances that have asked. */
    const entities = new Map();
    /** @type {Map<number, Run>} */
    const runs = new Map();
    /** @type {Map<number, ScriptNode>} */
    const nodes = new Map();
    /** @type {Checking | undefined} */
    let checking;
    /** The id of the instance whose constructor is running, or zero. */
    let constructing = 0;

    /**
     * A constructor can use `this` before `enter` has seen it.
     * @type {(adapter: object) => number}
     */
    const instanceOfAdapter = (adapter) =>
        Owned.instanceOf(adapter) || (constructing && Owned.mark(adapter, constructing));

    /**
     * A getter for a method. What it gives stays with the entity, even when it is taken off its object.
     * @type {(method: HostFunction, instanceOf: (object: object) => number) => (this: object) => unknown}
     */
    const binding = (method, instanceOf) =>
        function () {
            const instance = instanceOf(this);
            return (/** @type {unknown[]} */ ...given) => {
                // The host may enter this same script meanwhile.
                const wasChecking = checking;
                const wasConstructing = constructing;
                try {
                    return method(instance, given);
                } finally {
                    checking = wasChecking;
                    constructing = wasConstructing;
                }
            };
        };

    /** @type {(methods: HostFunctions) => (instance: number) => object} */
    const makerOf = (methods) => {
        const prototype = {};
        Object.entries(methods).forEach(([name, it]) => inherit(prototype, name, binding(it, Owned.instanceOf)));
        return (instance) => new Owned(Object.create(prototype), instance);
    };

    /** @type {(child: unknown) => number} */
    const indexOf = (child) => {
        if (!checking) {
            throw new TypeError('the feed works only inside a check function');
        }
        return checking.node.indexOf(child);
    };

    const makeFeed = makerOf({
        process(id, given) {
            const index = indexOf(given[0]);
            const event = given[1];
            const isOwn = event !== undefined && event === checking?.event && snapshot(event) === checking?.written;
            return isOwn ? host.forward(id, [index]) : host.process(id, [index, event]);
        },
        isRunning: (id, given) => host.isRunning(id, [indexOf(given[0])]),
        halt: (id, given) => host.halt(id, [indexOf(given[0])]),
        reset: (id, given) => host.reset(id, [indexOf(given[0])]),
    });
    const makeEntity = makerOf(entity);
    /** @type {(instance: number) => object} */
    const getControlEntity = (instance) => {
        const found = entities.get(instance) ?? makeEntity(instance);
        // An entry for an instance that is gone would never be released.
        if (instances.has(instance) || (instance && instance === constructing)) {
            entities.set(instance, found);
        }
        return found;
    };
    const makeTree = makerOf({
        getControlEntity,
        getFeed: makeFeed,
        getBlackboard: makerOf(blackboard),
        isDebugOn: host.isDebugOn,
        getTime: host.getTime,
    });

    if (!('entity' in Adapter.prototype)) {
        inherit(Adapter.prototype, 'entity', function () {
            return getControlEntity(instanceOfAdapter(this));
        });
    }
    for (const [name, method] of Object.entries(entity)) {
        if (!(name in Adapter.prototype)) {
            inherit(Adapter.prototype, name, binding(method, instanceOfAdapter));
        }
    }

    return {
        contents,

        /** @type {() => void} */
        resume() {},

        /** @type {(key: number) => boolean} */
        knows: (key) => nodes.has(key),

        /** @type {(run: number, instance: number, key: number, outline: Outline) => void} */
        enter(run, instance, key, outline) {
            checking = undefined;
            const node = nodes.get(key) ?? new ScriptNode(outline);
            nodes.set(key, node);
            constructing = instances.has(instance) ? 0 : instance;
            const adapter = instances.get(instance) ?? new Adapter();
            instanceOfAdapter(adapter);
            constructing = 0;
            instances.set(instance, adapter);
            const check = adapter.onCheck();
            if (typeof check !== 'function') {
                throw new TypeError(`onCheck() returned ${show(check)}, not a function`);
            }
            runs.set(run, { adapter, check, node, tree: makeTree(instance) });
        },

        /**
         * Gives the status's place in `STATUSES`, and their number more if there is an `onHalt`.
         * @type {(run: number, event: unknown) => number}
         */
        check(run, event) {
            const { adapter, check, node, tree } = /** @type {Run} */ (runs.get(run));
            constructing = 0;
            checking = { node, event, written: snapshot(event) };
            let answer;
            try {
                answer = check.call(adapter, event, node, tree);
            } finally {
                checking = undefined;
            }
            const status = STATUSES.get(answer);
            if (status === undefined) {
                const expected = "'running', 'success' or 'failure'";
                throw new TypeError(`the check function returned ${show(answer)}, not ${expected}`);
            }
            return adapter.onHalt ? status + STATUSES.size : status;
        },

        /** @type {(run: number) => void} */
        halt(run) {
            checking = undefined;
            constructing = 0;
            const { adapter, node, tree } = /** @type {Run} */ (runs.get(run));
            adapter.onHalt?.(node, tree);
        },

        /** @type {(id: number) => void} */
        release(id) {
            runs.delete(id);
            instances.delete(id);
            entities.delete(id);
        },
    };
}
