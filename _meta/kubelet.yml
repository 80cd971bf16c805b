# Work for the kubelet. It is applied when that is captured, and only ever on a cluster that fixturegen has
# started itself.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: fixturegen-kubelet}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: workload, namespace: fixturegen-kubelet}}

  # The kubelet measures a `local` volume, and not a `hostPath`. Every node has this folder, and it is only read.
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: fixturegen-local}
    spec:
      storageClassName: fixturegen-local
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Mi}
      local: {path: /var/log/containers}
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: measured, namespace: fixturegen-kubelet}
    spec:
      storageClassName: fixturegen-local
      volumeName: fixturegen-local
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Mi}}

  # It mounts the claim, and writes and reads the disk. Two of its probes succeed, and one fails.
  - apiVersion: v1
    kind: Pod
    metadata: {name: prober, namespace: fixturegen-kubelet}
    spec:
      <<: &pod
        serviceAccountName: workload
        automountServiceAccountToken: false
        terminationGracePeriodSeconds: 0
        tolerations: [{operator: Exists}]
        securityContext: {runAsNonRoot: true, runAsUser: 65534}
      volumes:
        - {name: claim, persistentVolumeClaim: {claimName: measured, readOnly: true}}
        - {name: scratch, emptyDir: {}}
      containers:
        - name: main
          image: &image registry.k8s.io/e2e-test-images/busybox:1.36.1-1
          command:
            - sh
            - -c
            - |
              busybox dd if=/dev/zero of=/scratch/block bs=4k count=16 conv=fsync
              busybox dd if=/scratch/block of=/dev/null bs=4k iflag=direct
              exec busybox httpd -f -p 8080 -h /scratch
          volumeMounts: [{name: claim, mountPath: /claim, readOnly: true}, &scratch {name: scratch, mountPath: /scratch}]
          startupProbe: &listening {tcpSocket: {port: 8080}, periodSeconds: 1, failureThreshold: 600}
          livenessProbe: *listening
          readinessProbe: {tcpSocket: {port: 8081}, periodSeconds: 1}

  # It overfills its volume, and is evicted.
  - apiVersion: v1
    kind: Pod
    metadata: {name: hoarder, namespace: fixturegen-kubelet}
    spec:
      <<: *pod
      volumes: [{name: scratch, emptyDir: {sizeLimit: 1Ki}}]
      containers:
        - name: main
          image: *image
          command: [sh, -c, "echo full > /scratch/file; exec sleep 86400"]
          volumeMounts: [*scratch]
