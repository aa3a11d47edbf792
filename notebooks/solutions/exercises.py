"""Solutions to the lessons' exercises. Run this file to have them all checked."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import xlogy

from alviz.course import check


def least_confident(probabilities):
    return np.argmax(1 - probabilities.max(axis=1))


def entropy(probabilities):
    return -xlogy(probabilities, probabilities).sum(axis=1)  # xlogy(0, 0) is 0


def version_space(x, y):
    return max(x[y == 0], default=0.0), min(x[y == 1], default=1.0)


def active_learning(X, oracle, start, n_queries, choose):
    labels = {i: oracle(i) for i in start}
    while len(labels) < len(start) + n_queries:
        i = choose(X, labels)
        labels[i] = oracle(i)
    return labels


def margin(probabilities):
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    return np.argmin(first - second)


def bald(member_probabilities):
    own_doubt = np.mean([entropy(member) for member in member_probabilities], axis=0)
    return entropy(member_probabilities.mean(axis=0)) - own_doubt


def density_weighted(uncertainty, similarity, beta):
    density = similarity.sum(axis=1) / len(similarity)
    return uncertainty * density**beta


def remaining_variance(sigma, batch):
    inverse = np.linalg.inv(sigma[np.ix_(batch, batch)])
    return np.array([row[j] - row[batch] @ inverse @ row[batch] for j, row in enumerate(sigma)])


def objective(sigma, batch):
    rest = [j for j in range(len(sigma)) if j not in batch]
    return sum(np.linalg.slogdet(sigma[np.ix_(part, part)]).logabsdet for part in (batch, rest))


def round_batch(M_b):
    M_b, columns = M_b.copy(), []
    for _ in range(len(M_b)):
        row, column = np.unravel_index(M_b.argmax(), M_b.shape)
        columns.append(column)
        M_b[row, :] = M_b[:, column] = -np.inf
    return columns


def best_vertex(G):
    return linear_sum_assignment(-G)[1]


def upper_bound(value, gains, k):
    return value + sum(sorted(gains, reverse=True)[:k])


def paired_t(a, b):
    differences = a - b
    return differences.mean() / (differences.std(ddof=1) / np.sqrt(len(differences)))


def labels_needed(n_labeled, accuracy, goal):
    return n_labeled[np.argmax(accuracy >= goal)]


def normalise(X):
    return np.diag(X.sum(axis=1) ** -0.5) @ X @ np.diag(X.sum(axis=0) ** -0.5)


def diffuse(K, labeled, t, mu):
    system = K[np.ix_(labeled, labeled)] + mu * len(labeled) * np.eye(len(labeled))
    return K[:, labeled] @ np.linalg.inv(system) @ t


def most_certain(scores, asked):
    return max((j for j in range(len(scores)) if j not in asked), key=lambda j: abs(scores[j]))


def information_gain(present, y):
    def bits(labels):
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        return -(shares * np.log2(shares)).sum()

    return bits(y) - sum(part.mean() * bits(y[part]) for part in (present, ~present))


def expected_cost(n_queries, interleave, word_cost):
    n_documents = n_queries * interleave
    return n_documents + (n_queries - n_documents) * word_cost


def accuracy_within(cost, accuracy, budget):
    return accuracy[cost <= budget][-1]


def farthest(X, y, candidates):
    labeled = X[~np.isnan(y)]
    return np.array([np.linalg.norm(labeled - X[row], axis=1).min() for row in candidates])


def rows_to_review(predictions, k):
    return list(predictions["score"].abs().sort_values().index[:k])


def nearest_name(texts, names):
    # A text's own length scales all its similarities alike, so it cannot change the winner.
    return np.argmax(texts @ names.T / np.linalg.norm(names, axis=1), axis=1)


def checked_labels(model_labels, confidence, true_labels, n):
    labels, asked = model_labels.copy(), np.argsort(confidence)[:n]
    labels[asked] = true_labels[asked]
    return labels


def effort_for(is_sought, recall):
    n_to_find = int(np.ceil(recall * is_sought.sum()))
    return np.flatnonzero(is_sought)[n_to_find - 1] + 1


def wilson_interval(k, n):
    z = 1.96
    centre, reach = k + z**2 / 2, z * np.sqrt(k * (n - k) / n + z**2 / 4)
    return (centre - reach) / (n + z**2), (centre + reach) / (n + z**2)


SOLUTIONS = {
    "1.1": least_confident,
    "1.2": entropy,
    "1.3": version_space,
    "1.4": active_learning,
    "1.5": margin,
    "1.6": bald,
    "1.7": density_weighted,
    "2.1": remaining_variance,
    "2.2": objective,
    "3.1": round_batch,
    "3.2": best_vertex,
    "3.3": upper_bound,
    "4.1": paired_t,
    "4.2": labels_needed,
    "5.1": normalise,
    "5.2": diffuse,
    "6.1": most_certain,
    "6.2": information_gain,
    "7.1": expected_cost,
    "7.2": accuracy_within,
    "8.1": farthest,
    "8.2": rows_to_review,
    "9.1": nearest_name,
    "10.1": checked_labels,
    "11.1": effort_for,
    "12.1": wilson_interval,
}

if __name__ == "__main__":
    for number, solution in SOLUTIONS.items():
        print(number, check(number, solution))
