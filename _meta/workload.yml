# What runs during a capture, so that every documented family appears.
#
# fixturegen knows five pods by name, and pins all pods to one node. On a cluster that is not its own, it
# replaces the word "fixturegen" with a unique name.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: fixturegen-workload}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: workload, namespace: fixturegen-workload}}

  # The two lowest priorities there are, so that the preemptor can evict no pod but these.
  - apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata: {name: fixturegen-low}
    value: -2147483648
    preemptionPolicy: Never
  - apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata: {name: fixturegen-high}
    value: -2147483647

  # Its limit is the reference that the kubelet's CPU figures are held against.
  - apiVersion: v1
    kind: Pod
    metadata: {name: spinner, namespace: fixturegen-workload}
    spec:
      <<: &pod
        serviceAccountName: workload
        automountServiceAccountToken: false
        priorityClassName: fixturegen-low
        terminationGracePeriodSeconds: 0
        tolerations: [{operator: Exists}]
        securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
      containers:
        - <<: &container
            name: main
            image: registry.k8s.io/e2e-test-images/busybox:1.36.1-1
            command: [sleep, "86400"]
            securityContext: &unprivileged {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          command: [sh, -c, "while :; do :; done"]
          resources: {limits: {cpu: 200m}}

  # The node is given one slot. The victim takes it, and the preemptor is created once it has.
  #
  # The runtime cannot create their containers, whose seccomp profile does not exist. So the kubelet's counts of
  # errors are in every scrape, and not by chance. A wrong command would do too, but stalls cAdvisor for seconds.
  - apiVersion: v1
    kind: Pod
    metadata: {name: victim, namespace: fixturegen-workload}
    spec:
      <<: *pod
      containers:
        - &failing
          <<: *container
          securityContext:
            <<: *unprivileged
            seccompProfile: {type: Localhost, localhostProfile: fixturegen/absent-on-purpose.json}
          resources: {limits: {fixturegen.example/slot: 1}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: preemptor, namespace: fixturegen-workload}
    spec:
      <<: *pod
      priorityClassName: fixturegen-high
      containers: [*failing]
  - apiVersion: v1
    kind: Pod
    metadata: {name: unschedulable, namespace: fixturegen-workload}
    spec:
      <<: *pod
      containers: [{<<: *container, resources: {limits: {fixturegen.example/slot: 2}}}]

  # It never gets past its init container, so that the Summary has one, and a volume.
  - apiVersion: v1
    kind: Pod
    metadata: {name: initializer, namespace: fixturegen-workload}
    spec:
      <<: *pod
      volumes: [{name: scratch, emptyDir: {}}]
      initContainers: [{<<: *container, name: init, volumeMounts: [{name: scratch, mountPath: /scratch}]}]
      containers: [*container]

  # It works until it gets the annotation `exit`, or for $LIFE seconds. Then it exits once, and works on. It is
  # created anew if a series of Summaries is repeated, and while a family of kube-proxy is awaited.
  - apiVersion: v1
    kind: Pod
    metadata: {name: restarter, namespace: fixturegen-workload, labels: {app: restarter}}
    spec:
      <<: *pod
      volumes:
        - {name: state, emptyDir: {}}
        - {name: cue, downwardAPI: {items: [{path: exit, fieldRef: {fieldPath: "metadata.annotations['exit']"}}]}}
      containers:
        - <<: *container
          command:
            - sh
            - -c
            - |
              while [ -e /state/ran ]; do :; done
              (sleep $LIFE; : > /state/ran) &
              until [ -s /cue/exit ] || [ -e /state/ran ]; do :; done
              : > /state/ran
              exit 1
          resources: {limits: {cpu: 100m}}
          volumeMounts: [{name: state, mountPath: /state}, {name: cue, mountPath: /cue}]

  # Its endpoints come and go with the restarter, which kube-proxy measures.
  - apiVersion: v1
    kind: Service
    metadata: {name: restarter, namespace: fixturegen-workload}
    spec: {selector: {app: restarter}, ports: [{port: 80}]}
