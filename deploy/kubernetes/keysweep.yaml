# Watches every Linux node for credentials, and removes none. docs/reference/deploy.md has the steps.
# The pod runs as user 0 because Kubernetes gives added capabilities to no other user. It is unconfined
# because the runtimes' AppArmor and SELinux policies deny reading outside the container. The tests have
# kube-apiserver 1.34 admit these objects, and have runc start the container with and without each capability.
apiVersion: v1
kind: Namespace
metadata:
  name: keysweep
  labels:
    # The other levels allow neither a hostPath nor the capabilities below.
    pod-security.kubernetes.io/enforce: privileged
---
# The pods can read every key on their nodes, and have no need to talk to anything.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: no-traffic
  namespace: keysweep
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: keysweep
  namespace: keysweep
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: keysweep}
  template:
    metadata:
      labels: {app.kubernetes.io/name: keysweep}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - operator: Exists
      # No hostPID: the node's /proc comes with its root, as /host/proc.
      containers:
        - name: keysweep
          image: keysweep:local # your own build of the Containerfile
          args: [watch, --root, /host, --host-name, $(NODE_NAME), --format, json]
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          securityContext:
            # Kubernetes gives added capabilities to no other user.
            runAsUser: 0
            runAsGroup: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add:
                - DAC_READ_SEARCH # other users' files, and their processes' files in /proc
                - SYS_PTRACE # the environment, memory, open files and mounts of other processes
                - CHECKPOINT_RESTORE # shared memory and deleted files that a process has only mapped
            seccompProfile: {type: RuntimeDefault}
            # The runtimes' own policies deny reading processes outside the container.
            appArmorProfile: {type: Unconfined}
            seLinuxOptions: {type: spc_t}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            # Without propagation, a disk that is mounted later would pass for an empty folder.
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
            - {name: state, mountPath: /var/lib/keysweep}
            # Single files, since keysweep refuses these in a folder that anyone can write, as a volume's own is.
            - {name: key, mountPath: /var/lib/keysweep/fingerprint.key, subPath: fingerprint.key, readOnly: true}
            - {name: inventory, mountPath: /etc/keysweep/inventory.yaml, subPath: inventory.yaml, readOnly: true}
      volumes:
        - name: host
          hostPath: {path: /, type: Directory}
        # The ledger must outlast the pod. It is apart from that of a keysweep on the node itself.
        - name: state
          hostPath: {path: /var/lib/keysweep-daemonset, type: DirectoryOrCreate}
        - name: key
          secret: {secretName: keysweep-fingerprint-key, defaultMode: 0400}
        - name: inventory
          configMap: {name: keysweep-inventory, defaultMode: 0400}
