# Work for the controller manager. It is applied when that or the API server is captured, and only ever on a
# cluster that fixturegen has started itself.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: fixturegen-controllers}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: workload, namespace: fixturegen-controllers}}

  - apiVersion: batch/v1
    kind: Job
    metadata: {name: finisher, namespace: fixturegen-controllers}
    spec:
      template:
        spec:
          <<: &pod
            serviceAccountName: workload
            automountServiceAccountToken: false
            terminationGracePeriodSeconds: 0
            tolerations: [{operator: Exists}]
          restartPolicy: Never
          containers: [{name: main, image: &image registry.k8s.io/e2e-test-images/busybox:1.36.1-1, command: [sleep, "0"]}]

  # No metrics server answers, and the autoscaler counts its failed attempts too.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: scaled, namespace: fixturegen-controllers}
    spec:
      selector: {matchLabels: {app: scaled}}
      template:
        metadata: {labels: {app: scaled}}
        spec:
          <<: *pod
          containers: [{name: main, image: *image, command: [sleep, "86400"]}]
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: scaled, namespace: fixturegen-controllers}
    spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scaled}}

  # The volume is created once the claim has asked for one, as a provisioner would do. No pod mounts it.
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fixturegen}, provisioner: fixturegen.example/none}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: claim, namespace: fixturegen-controllers}
    spec: {storageClassName: fixturegen, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: fixturegen}
    spec:
      storageClassName: fixturegen
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Mi}
      claimRef: {namespace: fixturegen-controllers, name: claim}
      hostPath: {path: /fixturegen-unused}
