#include "search/cluster.h"

#include <stdlib.h>

#include "base/memory.h"

enum { RANK_LIMIT = UINT16_MAX };

bool cluster_check_size(uint32_t ranks, Error *error) {
    return ranks <= RANK_LIMIT || FAIL(error, "%u ranks are over the limit of %d", ranks, RANK_LIMIT);
}

void cluster_reduce(Cluster *cluster, uint64_t *values, size_t count, Reduction reduction) {
    if (cluster->ranks > 1) {
        cluster->ops->reduce(cluster, values, count, reduction);
    }
}

uint64_t cluster_sum(Cluster *cluster, uint64_t value) {
    cluster_reduce(cluster, &value, 1, REDUCE_SUM);
    return value;
}

uint64_t cluster_max(Cluster *cluster, uint64_t value) {
    cluster_reduce(cluster, &value, 1, REDUCE_MAX);
    return value;
}

static bool post(Mail *mail, const Buffer *out, Error *error) {
    Cluster *cluster = mail->cluster;
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        if (!buffer_ok(&out[rank], error)) {
            return false;
        }
        cluster->bytes_sent += rank == cluster->rank ? 0 : out[rank].size;
        buffer_truncate(&mail->in[rank], 0);
    }
    return cluster->ops->post(cluster, out, mail->in, error);
}

bool cluster_gather(Cluster *cluster, Buffer *bytes, Error *error) {
    if (cluster->ranks == 1) {
        return buffer_ok(bytes, error);
    }
    Mail mail = {0};
    Buffer *copies = memory_new(cluster->ranks, sizeof *copies, error);
    for (uint32_t rank = 0; copies && rank < cluster->ranks; rank++) {
        copies[rank] = *bytes;
    }
    const bool done = copies && mail_create(&mail, cluster, error) && post(&mail, copies, error);
    if (done) {
        mail_finish(&mail);
    }
    buffer_truncate(bytes, 0);
    for (uint32_t rank = 0; done && rank < cluster->ranks; rank++) {
        buffer_append(bytes, mail.in[rank].data, mail.in[rank].size);
    }
    mail_destroy(&mail);
    free(copies);
    return done && buffer_ok(bytes, error);
}

bool cluster_count_before(Cluster *cluster, uint32_t count, uint32_t *before, Error *error) {
    Buffer counts = {0};
    buffer_append(&counts, &count, sizeof count);
    const bool gathered = cluster_gather(cluster, &counts, error);
    *before = 0;
    for (uint32_t rank = 0; gathered && rank < cluster->rank; rank++) {
        *before += ((const uint32_t *)counts.data)[rank];
    }
    buffer_free(&counts);
    return gathered;
}

bool mail_create(Mail *mail, Cluster *cluster, Error *error) {
    *mail = (Mail){cluster, memory_new(cluster->ranks, sizeof(Buffer), error),
                   memory_new(cluster->ranks, sizeof(Buffer), error)};
    return mail->out && mail->in;
}

void mail_destroy(Mail *mail) {
    for (uint32_t rank = 0; mail->out && mail->in && rank < mail->cluster->ranks; rank++) {
        buffer_free(&mail->out[rank]);
        buffer_free(&mail->in[rank]);
    }
    free(mail->out);
    free(mail->in);
    *mail = (Mail){0};
}

bool mail_post(Mail *mail, Error *error) {
    return post(mail, mail->out, error);
}

void mail_finish(Mail *mail) {
    mail->cluster->ops->finish(mail->cluster);
    for (uint32_t rank = 0; rank < mail->cluster->ranks; rank++) {
        buffer_truncate(&mail->out[rank], 0);
    }
}

bool mail_exchange(Mail *mail, Error *error) {
    if (!mail_post(mail, error)) {
        return false;
    }
    mail_finish(mail);
    return true;
}
