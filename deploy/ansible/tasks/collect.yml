---
- name: Sweep and fetch
  become: true
  ignore_unreachable: true
  block:
    - name: Ask for the name that the report will have
      ansible.builtin.command: uname -n
      register: keysweep_host_name
      changed_when: false

    # The report has names that an agent chose, so it goes by file and never through a template.
    # No sweep reads the state folder, and a host that lacks it does not have the fleet's key.
    - name: Make a file for the report
      ansible.builtin.tempfile:
        path: /var/lib/keysweep
        prefix: report.
      register: keysweep_draft
      changed_when: false
      when: keysweep_host_name is reachable

    # verify would collide with the timer's run, and take its alerts.
    - name: Sweep
      ansible.builtin.command:
        argv: >-
          {{ ['nice', '/usr/local/bin/keysweep', 'scan', '--format', 'json', '--output', keysweep_draft.path]
             + keysweep_scan_args | default([]) }}
      register: keysweep_scan
      changed_when: false
      # 1 and 3 are verdicts. A failure of sudo has the code 1 too, but no "end".
      failed_when: keysweep_scan.end is not defined or keysweep_scan.rc not in [0, 1, 3]
      when: keysweep_draft.path is defined

    - name: Fetch the report
      ansible.builtin.fetch:
        src: "{{ keysweep_draft.path }}"
        dest: "{{ keysweep_folder }}/by-host/{{ inventory_hostname }}.json"
        flat: true
      register: keysweep_fetched
      changed_when: false
      when: keysweep_scan.end is defined

    - name: Note that the host has reported
      ansible.builtin.set_fact:
        keysweep_reported_as: "{{ keysweep_host_name.stdout }}"
      when: keysweep_fetched.checksum is defined
  rescue:
    - name: Go on without this host's report
      ansible.builtin.debug:
        msg: "{{ ansible_failed_task.name }} failed, so the host will count as missing."
  always:
    - name: Delete the host's copy
      ansible.builtin.file:
        path: "{{ keysweep_draft.path }}"
        state: absent
      changed_when: false
      failed_when: false
      when: keysweep_draft.path is defined
