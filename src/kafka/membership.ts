// Kafka's classic group protocol. kafkajs's consumer sends heartbeats only between fetches, cannot say whether it
// still holds its partitions, and gives one member different partition numbers of two topics.
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Cluster } from 'kafkajs';
import { assignPartitions } from './assignor.ts';
import { byTopic, leadersOf } from './fetching.ts';
import type { Coordinator, Joined } from './internals.ts';
import { errorType, Link, type Notify } from './link.ts';
import type { KafkaSettings } from './settings.ts';
import type { Topic } from './topics.ts';
import type { Commit, GroupListener, Membership, Place } from './transport.ts';

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;
const rejoinErrors = new Set(['REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID']);

export class KafkaMembership implements Membership {
  readonly #groupId: string;
  readonly #topics: Topic[];
  readonly #listener: GroupListener;
  readonly #prefix: string;
  readonly #sessionMs: number;
  readonly #left = new AbortController();
  readonly #link: Link;
  readonly #coordinators = new WeakMap<Cluster, Coordinator>();
  #memberId = '';
  /** Under which the last assignment came. */
  #term = { memberId: '', generationId: -1 };
  #held: number[] = [];
  #heldUntilMs = 0;

  constructor(settings: KafkaSettings, notify: Notify, group: string, topics: Topic[], listener: GroupListener) {
    this.#groupId = settings.prefix + group;
    this.#topics = topics;
    this.#listener = listener;
    this.#prefix = settings.prefix;
    this.#sessionMs = Math.round(1000 * settings.sessionTimeoutS);
    this.#link = new Link(settings, notify, this.#left.signal);
    this.#stay().catch((error) => this.#left.signal.aborted || listener.failed(error));
  }

  holds(): boolean {
    return performance.now() < this.#heldUntilMs;
  }

  committed(place: Place): Promise<Commit | null> {
    return this.#link.retrying(async (cluster) => {
      const topics = byTopic(this.#prefix, [place], ({ partition }) => ({ partition, offset: '' }));
      const { responses } = await (await this.#coordinator(cluster)).offsetFetch({ groupId: this.#groupId, topics });
      const { offset, metadata } = responses[0].partitions[0] as { offset: string; metadata?: string | null };
      return Number(offset) < 0 ? null : { ...place, offset: Number(offset), note: metadata ?? '' };
    });
  }

  commit(commits: Commit[]): Promise<boolean> {
    const topics = byTopic(this.#prefix, commits, ({ partition, offset, note }) => ({
      partition,
      offset: String(offset),
      metadata: note,
    }));
    const request = { ...this.#identity(), topics };
    return this.#link
      .once((cluster) => this.#asMember(cluster, (coordinator) => coordinator.offsetCommit(request)))
      .catch(() => false);
  }

  async leave(): Promise<void> {
    this.#heldUntilMs = 0;
    const request = { groupId: this.#groupId, memberId: this.#memberId };
    const leaving = this.#link.once(async (cluster) => (await this.#coordinator(cluster)).leaveGroup(request));
    this.#left.abort();
    // The group drops a member that could not say goodbye when its session ends.
    await Promise.race([leaving.catch(() => {}), sleep(this.#sessionMs / 4, undefined, { ref: false })]);
    void this.#link.close();
  }

  #identity(): { groupId: string; groupGenerationId: number; memberId: string } {
    return { groupId: this.#groupId, groupGenerationId: this.#term.generationId, memberId: this.#term.memberId };
  }

  async #coordinator(cluster: Cluster): Promise<Coordinator> {
    const known = this.#coordinators.get(cluster);
    if (known) return known;
    let leaders: number[] = [];
    for (const topic of this.#topics) leaders = await leadersOf(cluster, this.#prefix + topic);
    // The cluster's own search hides the broker's reason, such as a missing permission for the group.
    const anyBroker = (await cluster.findBroker({ nodeId: String(leaders[0]) })) as Coordinator;
    const { coordinator } = await anyBroker.findGroupCoordinator({ groupId: this.#groupId, coordinatorType: 0 });
    const found = (await cluster.findBroker({ nodeId: String(coordinator.nodeId) })) as Coordinator;
    this.#coordinators.set(cluster, found);
    return found;
  }

  /** False when the group wants this member to join again. */
  async #asMember(cluster: Cluster, request: (coordinator: Coordinator) => Promise<unknown>): Promise<boolean> {
    try {
      await request(await this.#coordinator(cluster));
      return true;
    } catch (error) {
      if (!rejoinErrors.has(errorType(error) ?? '')) throw error;
      if (errorType(error) === 'UNKNOWN_MEMBER_ID') this.#memberId = '';
      return false;
    }
  }

  async #stay(): Promise<void> {
    const { signal } = this.#left;
    for (;;) {
      if (
        !(await this.#link.retrying((cluster) =>
          this.#asMember(cluster, (coordinator) => this.#join(cluster, coordinator)),
        ))
      )
        continue;
      while (
        await this.#link.retrying((cluster) => this.#asMember(cluster, (coordinator) => this.#heartbeat(coordinator)))
      ) {
        await sleep(Math.min(1000, this.#sessionMs / 4), undefined, { signal });
      }
      this.#heldUntilMs = 0;
      await Promise.race([this.#listener.handOver(), sleep(this.#sessionMs / 2, undefined, { signal, ref: false })]);
    }
  }

  async #heartbeat(coordinator: Coordinator): Promise<void> {
    // From before the request: the process may be frozen while the answer waits in its socket.
    const sentMs = performance.now();
    await coordinator.heartbeat(this.#identity());
    if (!this.#left.signal.aborted) this.#heldUntilMs = sentMs + this.#sessionMs;
  }

  async #join(cluster: Cluster, coordinator: Coordinator): Promise<void> {
    const groupId = this.#groupId;
    const topics = this.#topics.map((topic) => this.#prefix + topic);
    const metadata = MemberMetadata.encode({ version: 0, topics, userData: Buffer.from(JSON.stringify(this.#held)) });
    const { generationId, leaderId, memberId, members } = await coordinator.joinGroup({
      groupId,
      memberId: this.#memberId,
      sessionTimeout: this.#sessionMs,
      rebalanceTimeout: 2 * this.#sessionMs,
      groupProtocols: [{ name: 'fixwatch-sticky', metadata }],
    });
    this.#memberId = memberId;
    const groupAssignment = memberId === leaderId ? assign(cluster, topics, members) : [];
    const { memberAssignment } = await coordinator.syncGroup({ groupId, generationId, memberId, groupAssignment });
    const given = MemberAssignment.decode(memberAssignment)?.assignment ?? {};
    const places = this.#topics.flatMap((topic) =>
      (given[this.#prefix + topic] ?? []).map((partition) => ({ topic, partition })),
    );
    const unbroken = memberId === this.#term.memberId && generationId === this.#term.generationId + 1;
    this.#term = { memberId, generationId };
    this.#held = [...new Set(places.map(({ partition }) => partition))];
    this.#listener.assigned({ places, unbroken });
  }
}

/** The leader's part. */
function assign(cluster: Cluster, topics: string[], members: Joined['members']): object[] {
  const counts = topics.map((topic) => cluster.findTopicPartitionMetadata(topic).length);
  const hands = assignPartitions(
    Math.max(...counts),
    members.map(({ memberId, memberMetadata }) => ({
      id: memberId,
      held: JSON.parse(String(MemberMetadata.decode(memberMetadata)?.userData)),
    })),
  );
  return [...hands].map(([memberId, hand]) => {
    const assignment = Object.fromEntries(
      topics.map((topic, index) => [topic, hand.filter((partition) => partition < counts[index])]),
    );
    return {
      memberId,
      memberAssignment: MemberAssignment.encode({ version: 0, assignment, userData: Buffer.alloc(0) }),
    };
  });
}
